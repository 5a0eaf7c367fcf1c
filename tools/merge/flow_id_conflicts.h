/*
 * Gives a new id to each flow that two processes both end. Outputs match an end in its own process
 * first, but cannot look ahead: if process A begins id 1, and B and then A end it, B's end takes
 * A's flow. One pass over the merged markers finds such flows, and a second renames them.
 */
#pragma once

#include "stream/flow_matcher.h"

/* A zeroed struct is ready for the first pass, and so is one that has been freed. */
struct ct_flow_id_conflicts {
    struct ct_hash_table conflicting; /* the keys of the flows that need a new id */
    bool searched;                    /* the first pass is over */
    /* The rest is private. */
    uint64_t *processes; /* the key of each track's process */
    size_t track_count;
    struct ct_flow_matcher flows;   /* in flight under their own ids */
    struct ct_flow_matcher renamed; /* in the second pass: in flight under new ids */
    struct ct_hash_table taken;     /* in the first: ended by another process; by id and owner */
    struct ct_flow_change *changes; /* a ring of changes that `taken` may not have had yet */
    uint64_t logged, applied;
};

void ct_flow_id_conflicts_free(struct ct_flow_id_conflicts *conflicts);

/* Finds conflicts, or after the search changes ids in place. */
void ct_flow_id_conflicts_apply(struct ct_flow_id_conflicts *conflicts, struct ct_event *events,
                                size_t count);
void ct_flow_id_conflicts_end_search(struct ct_flow_id_conflicts *conflicts);
