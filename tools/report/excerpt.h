/* What all threads did around one worst case, for its gantt chart. */
#pragma once

#include "analysis/analysis.h"
#include "table/human_text.h"

#define CT_EXCERPT_ITEMS 1500

/* A bar or a mark. */
struct ct_gantt_item {
    const char *kind; /* a Kind of page/data.js */
    uint64_t start, end;
    uint64_t flow;              /* for a marker: its flow's serial, or 0 */
    uint64_t flow_id;           /* and the program's id for that */
    uint64_t flow_age, hop_age; /* the time since that flow began, and since this hop did */
    double weight; /* where there are too many items, the lowest weights are left out */
    uint32_t thread, depth;
    bool cut, is_miss;
    char name[200];
};

struct ct_excerpt {
    const struct ct_series *series;
    const struct ct_worst_case *focus;
    uint64_t from, to;
    struct ct_gantt_item *items; /* by falling weight, after ct_excerpt_finish() */
    size_t count, capacity;
    uint64_t seen;    /* items, including those that were left out */
    bool *has_thread; /* of those, by its number */
    size_t thread_count;
};

void ct_excerpt_init(struct ct_excerpt *excerpt, const struct ct_analysis *analysis,
                     const struct ct_series *series, const struct ct_worst_case *focus);

/* For an event of a second analysis, from `from` to `to`, whose thread the first one knows. */
void ct_excerpt_add(struct ct_excerpt *excerpt, const struct ct_analysed_event *analysed);
void ct_excerpt_finish(struct ct_excerpt *excerpt);
void ct_excerpt_free(struct ct_excerpt *excerpt);

/* What follows the # in its address. It is the same in every report of that trace. */
struct ct_sentence ct_excerpt_anchor(const struct ct_excerpt *excerpt, uint64_t origin);
