/* Keeps a struct ct_ring_reader for each thread, as threads appear, are renamed and exit. */
#pragma once

#include "collect/drain_state.h"

/* Adds a reader for each new ring, and notes how far each ring can be read in this pass. */
void ct_ring_readers_start_pass(struct ct_drain *drain);

/* For a reader that is at its head: goes on to its thread's next ring. False if there is none. */
bool ct_ring_reader_move_on(struct ct_drain *drain, struct ct_ring_reader *reader);

/* Adds a reader with no track, which starts at the ring's tail. NULL if memory is short. */
struct ct_ring_reader *ct_ring_reader_add(struct ct_drain *drain, struct ct_ring *ring);

/* Reports losses, and retires the rings of threads that have exited. */
void ct_ring_readers_finish_pass(struct ct_drain *drain);

/* At the end of a window: cuts each thread's open spans, and frees every reader. */
void ct_ring_readers_close(struct ct_drain *drain);
