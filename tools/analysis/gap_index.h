/* Says whether a stretch of time crosses a gap, over which no period or latency is measured. */
#pragma once

#include "stream/flow_matcher.h"
#include "stream/gap.h"

/* A zeroed struct has no gaps. A process is whatever number the caller tells them apart by. */
struct ct_gap_index {
    struct ct_hash_table by_process;
};

void ct_gap_index_add(struct ct_gap_index *index, uint64_t process, const struct ct_event *event);
void ct_gap_index_free(struct ct_gap_index *index);

static inline bool ct_gap_index_is_empty(const struct ct_gap_index *index)
{
    return index->by_process.count == 0;
}

/* Call it when the event at `end` has come, since it knows only the gaps before that. */
bool ct_gap_index_crosses(const struct ct_gap_index *index, uint64_t process, uint64_t start,
                          uint64_t end);

/* Whether a gap lies between the flow's begin and its latest marker, which is of `process`. */
bool ct_gap_index_cuts_flow(const struct ct_gap_index *index, const struct ct_flow *flow,
                            uint64_t process);
