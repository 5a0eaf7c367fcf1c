/*
 * Finds the flow that each marker (a begin, step or end) belongs to, by its id. A flow is in flight
 * until its first end. Markers that come after that are its branches, until a begin takes the id.
 *
 * A step or end goes to its own process's flow with that id, or else to another's: one in flight
 * before one that has ended. Ids may be reused, so each flow also gets a serial number.
 */
#pragma once

#include "base/hash_table.h"
#include "stream/event.h"

#define CT_FLOWS_MAX 262144 /* in flight; one more, and the oldest is abandoned */

#define CT_ENDED_FLOWS_MAX 16384 /* the command's `ended_limit` */

/* That of the formats' sinks. It is lower in the library, where it takes the host's memory. */
extern size_t ct_ended_flows_in_sinks;

/* A begin or a step, as where a hop starts. */
struct ct_flow_point {
    uint64_t time;
    uint64_t place; /* what the caller gave with that marker */
};

struct ct_flow {
    uint64_t serial; /* from 1 */
    uint64_t id;
    uint64_t process; /* that began it */
    uint64_t begin_time;
    uint64_t last_time; /* of its latest marker */
    uint64_t end_time;  /* of its latest end, if it `has_ended` */
    union {             /* for the caller's use; zero at first */
        uint32_t note;
        void *data;
    };
    uint32_t site; /* of its begin */
    bool has_ended;
    /* The rest is private. */
    uint32_t track;              /* of `latest` */
    struct ct_flow_point latest; /* where the next hop starts */
    struct ct_flow_point fork;   /* the latest before that on another track, or else the begin */
};

/*
 * The way from one marker of a flow to the next. It starts at the latest begin or step. But the
 * steps that a track took just before its own end were one subscriber's, so no later hop starts
 * there.
 */
struct ct_flow_hop {
    struct ct_flow *flow;      /* valid until the next call */
    struct ct_flow_point from; /* not set for a begin */
    uint64_t branch;           /* if the flow had ended already: a serial of this hop's own; or 0 */
};

/* A zeroed struct has no flows, and forgets each at its first end. */
struct ct_flow_matcher {
    struct ct_hash_table open, ended; /* of struct ct_flow, by id and process */
    size_t limit;                     /* of flows in flight; 0 means CT_FLOWS_MAX */
    size_t ended_limit;               /* how many of the latest to end may still branch */
    uint64_t serials, branches;       /* the last that were given out */
    uint64_t evictions;               /* flows that were abandoned for `limit` */
    uint64_t orphaned_ends;           /* ends with no flow, since the first of those */
    struct ct_flow unkept;            /* the latest to end, if `ended` had no room for it */

    /* If set, called for each flow that gets no end: too old, its id begun again, or cleared. */
    void (*abandoned)(const struct ct_flow *flow, void *context);
    /* If set, it is called in place of that for a flow that is too old. */
    void (*evicted)(const struct ct_flow *flow, void *context);
    /* If set, called for each flow that leaves `ended`, and so can have no more branches. */
    void (*finished)(const struct ct_flow *flow, void *context);
    void *context;
};

/*
 * The hop that ends at a marker. Its `flow` is NULL for a step or end with no begin, and for a
 * begin if memory is short. `process` is the key of the marker's process.
 */
struct ct_flow_hop ct_flow_matcher_match(struct ct_flow_matcher *flows,
                                         const struct ct_event *marker, uint64_t process,
                                         uint64_t place);

/* The flow that a step or end with this id would belong to, or NULL. Changes nothing. */
struct ct_flow *ct_flow_matcher_find(const struct ct_flow_matcher *flows, uint64_t id,
                                     uint64_t process);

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
