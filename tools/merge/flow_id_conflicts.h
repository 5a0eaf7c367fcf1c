/*
 * Sinks match a flow's end in its own process first, but they cannot look ahead: an end in another
 * process takes a flow that its own process was still going to end. The conflicts reads the merged
 * markers once to find such flows, and the second time gives each an id that nobody else has.
 */
#ifndef CT_MERGE_FLOW_ID_CONFLICTS_H
#define CT_MERGE_FLOW_ID_CONFLICTS_H

#include "stream/flow_matcher.h"

struct ct_flow_id_conflicts {
    uint64_t *processes; /* by track */
    size_t track_count;
    struct ct_hash_table open, taken;        /* by id and process */
    struct ct_flow_id_conflicts_note *notes; /* a ring of changes to `taken` */
    uint64_t noted, applied;
    struct ct_hash_table conflicting; /* by what tells one begin from another */
    struct ct_hash_table renamed;     /* by id and process, to the new id */
    struct ct_flow_matcher flows;
};

void ct_flow_id_conflicts_init(struct ct_flow_id_conflicts *conflicts);
void ct_flow_id_conflicts_free(struct ct_flow_id_conflicts *conflicts);

/* Both are false if memory is short. Only tracks and markers matter to them. */
bool ct_flow_id_conflicts_find(struct ct_flow_id_conflicts *conflicts,
                               const struct ct_event *events, size_t count);
bool ct_flow_id_conflicts_resolve(struct ct_flow_id_conflicts *conflicts, struct ct_event *events,
                                  size_t count);

/* Between the two readings. */
void ct_flow_id_conflicts_end_search(struct ct_flow_id_conflicts *conflicts);

#endif
