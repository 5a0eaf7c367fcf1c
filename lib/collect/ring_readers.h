/* Keeps a struct ct_ring_reader for each thread, as threads appear, are renamed and exit. */
#pragma once

#include "collect/drain_state.h"

/* Adds a reader for each new ring, and notes how far each ring can be read in this pass. */
void ct_ring_readers_start_pass(struct ct_drain *drain);

/* Reports losses, and retires the rings of threads that have exited. */
void ct_ring_readers_finish_pass(struct ct_drain *drain);

/* At the end of a window: cuts each thread's open spans, and frees every reader. */
void ct_ring_readers_close(struct ct_drain *drain);
