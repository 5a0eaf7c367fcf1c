/*
 * Finds the flow that each marker (a begin, step or end) belongs to, by its id. A step or end goes
 * to its own process's flow with that id, or else to the oldest in any process. Ids may be reused,
 * so each flow also gets a serial number, which outputs use to keep their arrows apart.
 */
#pragma once

#include "base/hash_table.h"
#include "stream/event.h"

#define CT_FLOWS_MAX 262144 /* in flight; one more, and the oldest is abandoned */

struct ct_flow {
    uint64_t serial; /* from 1 */
    uint64_t id;
    uint64_t begin_time;
    uint64_t last_time; /* of its latest marker */
    uint32_t site;      /* of its begin */
    uint32_t note;      /* for the caller's use; 0 at first */
};

/* A zeroed struct has no flows. */
struct ct_flow_matcher {
    struct ct_hash_table open; /* of struct ct_flow, by id and process */
    size_t limit;              /* of flows in flight; 0 means CT_FLOWS_MAX */
    uint64_t serials;          /* the last that was given out */
    uint64_t evictions;        /* flows that were abandoned for `limit` */
    uint64_t orphaned_ends;    /* ends with no flow, since the first of those */
    struct ct_flow ended; /* a copy of the latest to end, for ct_flow_matcher_match() to return */
    /* If set, called for each flow that gets no end: too old, its id begun again, or cleared. */
    void (*abandoned)(const struct ct_flow *flow, void *context);
    /* If set, it is called in place of that for a flow that is too old. */
    void (*evicted)(const struct ct_flow *flow, void *context);
    void *context;
};

/*
 * The flow that a marker belongs to, valid until the next call. NULL for a step or end with no
 * begin, and for a begin if memory is short. `process` is the key of the marker's process.
 */
struct ct_flow *ct_flow_matcher_match(struct ct_flow_matcher *flows, const struct ct_event *marker,
                                      uint64_t process);

/* The flow in flight that a step or end with this id would belong to, or NULL. Changes nothing. */
struct ct_flow *ct_flow_matcher_find(const struct ct_flow_matcher *flows, uint64_t id,
                                     uint64_t process);

/* The key of the process that began a flow which is still in flight. */
static inline uint64_t ct_flow_process(const struct ct_flow *flow)
{
    return ct_hash_table_scope(flow);
}

/* The oldest flow in flight with this id, in any process, or NULL. */
static inline struct ct_flow *ct_flow_matcher_oldest(const struct ct_flow_matcher *flows,
                                                     uint64_t id)
{
    return ct_hash_table_find_any(&flows->open, id);
}

/* Takes a flow out of flight, without a call of `abandoned`. */
static inline void ct_flow_matcher_remove(struct ct_flow_matcher *flows, struct ct_flow *flow)
{
    ct_hash_table_remove(&flows->open, flow);
}

/* "begin", "step" or "end". */
static inline const char *ct_flow_role(const struct ct_event *marker)
{
    return marker->kind == CT_FLOW_BEGIN ? "begin" : marker->kind == CT_FLOW_STEP ? "step" : "end";
}

/* How many flows may have ended after their eviction. If 0, all that were evicted had no end. */
static inline uint64_t ct_flow_matcher_lost(const struct ct_flow_matcher *flows)
{
    return flows->evictions < flows->orphaned_ends ? flows->evictions : flows->orphaned_ends;
}

/* For an output that draws arrows: a message, if that count is not 0. */
void ct_flow_matcher_report_lost(const struct ct_flow_matcher *flows, const char *path);

/* Abandons every flow, and starts all counts again. */
void ct_flow_matcher_clear(struct ct_flow_matcher *flows);
void ct_flow_matcher_free(struct ct_flow_matcher *flows);
