/* A JSON file once it has been read: its table and its records. */
#ifndef CT_INPUT_JSON_TRACE_H
#define CT_INPUT_JSON_TRACE_H

#include "input/json/sorter.h"
#include "input/json/thread_table.h"

struct ct_json_trace {
    const char *name;
    struct ct_thread_table table;
    struct ct_json_sorter *sorter;
    uint64_t record_count;
    int64_t first_time, last_time; /* of all events, and their ends */
    uint64_t shift;                /* added to every time, so that none is negative */
    uint64_t digest;               /* of the records */
    bool has_markers;              /* our own, so arrows named "flow" only repeat them */
};

/* `trace` is zeroed, and needs freeing even after a failure. */
int ct_json_trace_load(struct ct_json_trace *trace, struct ct_input_file *file,
                       struct ct_error *error);
void ct_json_trace_free(struct ct_json_trace *trace);

/*
 * On threads that have both whole spans and begins and ends, turns the latter into the former, so
 * that it is known which of two that start together is the outer one.
 */
int ct_json_pair_spans(struct ct_json_trace *trace, struct ct_error *error);

static inline uint64_t ct_json_trace_time(const struct ct_json_trace *trace, int64_t time)
{
    return (uint64_t)time + trace->shift;
}

#endif
