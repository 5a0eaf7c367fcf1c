/* The program's own outputs: from the OUTPUT setting to sinks behind relays. */
#ifndef CT_RUNTIME_OUTPUTS_H
#define CT_RUNTIME_OUTPUTS_H

#include "async_sink/async_sink.h"
#include "base/file.h"
#include "runtime/settings.h"
#include "stream/retention.h"

#define CT_OUTPUTS_MAX 16

struct ct_output {
    struct ct_async_sink *async_sink;
    struct ct_file *file;           /* NULL for a live output */
    struct ct_retention *retention; /* NULL if all files are kept */
};

struct ct_outputs {
    struct ct_output items[CT_OUTPUTS_MAX];
    size_t count;
    bool needs_early_exit; /* one of them must be closed before exit's destructors run */
};

/* `async_sink` has all but the name. After a failure, close what was opened. */
int ct_outputs_open(struct ct_outputs *outputs, const struct ct_settings *settings,
                    struct ct_async_sink_options async_sink, struct ct_error *error);

/* ct_async_sink_wait() on each; gives the first failure. */
int ct_outputs_wait(struct ct_outputs *outputs, uint64_t patience, struct ct_error *error);

void ct_outputs_close(struct ct_outputs *outputs);

#endif
