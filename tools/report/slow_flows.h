/* The slowest flow of each name, for `why`. Kept as text, since its analysis is freed first. */
#pragma once

#include <stdio.h>

#include "analysis/analysis.h"

#define CT_SLOW_FLOWS_MAX 256

/* A zeroed struct has none. */
struct ct_slow_flows {
    struct ct_slow_flow {
        char *name, *text, *json;
        uint64_t duration;
    } items[CT_SLOW_FLOWS_MAX]; /* the slowest first */
    size_t count;
    bool truncated; /* there were more names than `items` holds */
};

/* `file` is NULL if there is only one. */
void ct_slow_flows_add(struct ct_slow_flows *flows, const struct ct_analysis *analysis,
                       const char *file);

/* At most `top` of them, after an empty line. */
void ct_slow_flows_print(FILE *out, const struct ct_slow_flows *flows, size_t top);

/* The elements of a JSON array. */
void ct_slow_flows_print_json(FILE *out, const struct ct_slow_flows *flows);

void ct_slow_flows_free(struct ct_slow_flows *flows);
