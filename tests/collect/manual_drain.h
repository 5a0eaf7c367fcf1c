/* A drain with no thread, so that the test decides when a ring is read and when it is full. */
#pragma once

#include <cactus_trace/cactus_trace.h>

#include "support/streams/recording.h"
#include "support/test.h"

/* Gives the calling thread a ring, and switches tracing on. */
void ct_manual_drain_open(size_t ring_bytes);

/* Reads all that has been recorded. */
void ct_manual_drain_read(void);

/* Records instants named "filler" until one is lost. */
void ct_fill_ring(void);

struct ct_drained {
    const struct ct_recorded_window *window;
    size_t whole_spans;
    size_t cut_spans;
    struct ct_loss lost;
    const char *messages; /* a line each */
};

struct ct_drained ct_manual_drain_close(void);

/*
 * The spans, arguments and generic instants, as in "outer( size=3 kind{a=1} inner( !) )", where
 * "!" marks a cut. Reports of loss are left out.
 */
const char *ct_drained_outline(const struct ct_drained *drained);
