/* The outputs that CACTUS_TRACE_OUTPUT names: parses the list, and builds each one's sinks. */
#pragma once

#include "async_sink/restarter.h"
#include "runtime/dispatcher.h"

#define CT_OUTPUTS_MAX 16

struct ct_output {
    struct ct_async_sink *async_sink;
    struct ct_file *file; /* NULL for a live output */
    /* At most one of these stages is in front of the async sink. */
    struct ct_flight_recorder flight_recorder;
    struct ct_restarter restarter;
};

struct ct_outputs {
    struct ct_output items[CT_OUTPUTS_MAX];
    size_t count;
    bool has_lttng, has_tracy;
};

/* Also adds each to the dispatcher. Call ct_outputs_close() even after a failure. */
int ct_outputs_open(struct ct_outputs *outputs, const struct ct_settings *settings,
                    struct ct_dispatcher *dispatcher, struct ct_error *error);

/* ct_async_sink_wait() on each; gives the first failure. */
int ct_outputs_wait(struct ct_outputs *outputs, uint64_t timeout, struct ct_error *error);

void ct_outputs_close(struct ct_outputs *outputs);
