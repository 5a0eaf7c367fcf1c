/* Tracing the test's own process into Chrome JSON, and reading the result. */
#pragma once

#include <cactus_trace/cactus_trace.h>

#include "support/test.h"

/* The output is trace.json in the test's directory, unless the options name another. */
#define ct_trace_begin(...)                                                                        \
    ct_trace_begin_with((struct cactus_trace_options){.size = 0, __VA_ARGS__})
void ct_trace_begin_with(struct cactus_trace_options options);

/* Shuts down, and gives trace.json, read strictly. */
json_t *ct_trace_end(void);

/* The library's messages so far, a line each. */
void ct_trace_keep_messages(void);
const char *ct_trace_messages(void);

/* The events with that phase and name; either may be NULL for any. */
json_t *ct_trace_select(json_t *trace, const char *phase, const char *name);

/* The one event with that name. */
json_t *ct_trace_only(json_t *trace, const char *name);

json_t *ct_trace_arg(const json_t *event, const char *key);
int64_t ct_trace_ns(const json_t *event, const char *key); /* "ts" or "dur" */

/* Spans and instants by their nesting, as in "tick(sense act!) done": "!" marks a cut. */
const char *ct_trace_outline(json_t *trace, const char *thread);

/*
 * The names of the async ranges in the order of their ends, with commas between. "!" marks a cut.
 */
const char *ct_trace_ranges(json_t *trace);

/* When the one async range of that name begins ("b") or ends ("e"). */
int64_t ct_trace_range_ns(json_t *trace, const char *phase, const char *name);

/* Runs the function on a registered thread, and waits for it. */
void ct_on_thread(const char *name, void (*function)(void));
