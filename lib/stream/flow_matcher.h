/*
 * Matches flow markers by id. Each flow gets a serial number of its own, so that two never share an
 * arrow. A marker is matched in its own process first, and then in any.
 */
#ifndef CT_STREAM_FLOW_MATCHER_H
#define CT_STREAM_FLOW_MATCHER_H

#include "base/hash_table.h"
#include "stream/event.h"

#define CT_FLOWS_MAX 262144 /* in flight; one more, and the oldest is given up */

struct ct_flow {
    uint64_t serial; /* from 1 */
    uint64_t id;
    uint64_t begin_time;
    uint64_t last_time; /* of its latest marker */
    uint32_t site;      /* of its begin */
    uint32_t note;      /* the caller's own, 0 at first */
};

struct ct_flow_matcher {
    struct ct_hash_table open; /* of struct ct_flow */
    size_t limit;
    uint64_t serials;
    struct ct_flow ended;
    /* If set, told of each flow that is given up: too old, its id begun again, or cleared. */
    void (*abandoned)(const struct ct_flow *flow, void *context);
    void *context;
};

void ct_flow_matcher_init(struct ct_flow_matcher *flows);

/*
 * The flow that a marker belongs to, until the next call; NULL for a step or end with no begin.
 * `process` is the key of the marker's process.
 */
struct ct_flow *ct_flow_matcher_match(struct ct_flow_matcher *flows, const struct ct_event *marker,
                                      uint64_t process);

/* The flow in flight that a step or end with this id would belong to, or NULL. Changes nothing. */
struct ct_flow *ct_flow_matcher_find(const struct ct_flow_matcher *flows, uint64_t id,
                                     uint64_t process);

/* "begin", "step" or "end". */
static inline const char *ct_flow_role(const struct ct_event *marker)
{
    return marker->kind == CT_FLOW_BEGIN ? "begin" : marker->kind == CT_FLOW_STEP ? "step" : "end";
}

/* Gives up every flow, and counts serials from 1 again. */
void ct_flow_matcher_clear(struct ct_flow_matcher *flows);
void ct_flow_matcher_free(struct ct_flow_matcher *flows);

#endif
