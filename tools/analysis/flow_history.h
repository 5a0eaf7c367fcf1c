/* What the analysis keeps of each flow, as the `data` of its struct ct_flow. */
#pragma once

#include "analysis/series.h"

/* A flow with more keeps its begin, its first steps and its latest step. */
#define CT_FLOW_MARKERS_KEPT 16

struct ct_flow_marker {
    uint64_t serial; /* its `place` for the matcher */
    uint64_t time;
    const struct ct_analysed_thread *thread;
    struct ct_series *span; /* the innermost that it is in, or NULL */
    uint64_t span_start;
    uint32_t name;  /* a site */
    uint16_t depth; /* how many spans it is in */
    uint8_t from;   /* the index of the marker at which its hop starts */
    bool is_end : 1;
    bool is_in_senders_span : 1; /* or on the same thread as that, and neither in any span */
};

struct ct_flow_history {
    struct ct_series *series;
    uint32_t count, capacity;
    struct ct_flow_marker markers[]; /* in order, from the begin */
};
