/* A Chrome JSON file once it is loaded: its threads, and its events as records in time order. */
#pragma once

#include "input/json/sorter.h"
#include "input/json/thread_table.h"

struct ct_json_trace {
    const char *name;
    struct ct_thread_table table;
    struct ct_json_sorter sorter;
    uint64_t record_count;
    int64_t first_time, last_time; /* of all events, the ends of spans included */
    uint64_t shift;                /* added to every time, so that none is negative */
    uint64_t digest;               /* a hash of the records, from which process keys are made */
    uint64_t ambiguous_ends;       /* see span_pairing.h */
    bool has_markers; /* it has our own flow instants, which its arrows named "flow" only repeat */
    bool replayed;    /* to its end, at least once */
};

/* A time in the file as a time in the stream. */
static inline uint64_t ct_json_trace_time(const struct ct_json_trace *trace, int64_t time)
{
    return (uint64_t)time + trace->shift;
}

#define CT_JSON_FAIL_DEPTH(trace, error)                                                           \
    CT_FAIL(error, E2BIG, "%s: spans nest deeper than the limit of %d", (trace)->name, CT_DEPTH_MAX)
