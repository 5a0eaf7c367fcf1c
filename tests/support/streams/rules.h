/*
 * Checks a stream against the rules of event.h. It shares only the table of kinds with the code
 * that it checks. A zeroed struct is ready.
 */
#ifndef CT_TESTS_SUPPORT_STREAMS_RULES_H
#define CT_TESTS_SUPPORT_STREAMS_RULES_H

#include "base/hash_table.h"
#include "stream/sink.h"

struct ct_rules {
    struct ct_rules_track *tracks;
    size_t track_count;
    struct ct_hash_table flow_times;
    uint64_t window_time;
    bool in_window;
};

/* Each returns a description of the rule that is broken, or NULL. */
const char *ct_rules_start(struct ct_rules *rules, const struct ct_window *window);
const char *ct_rules_event(struct ct_rules *rules, const struct ct_event *event);
const char *ct_rules_stop(struct ct_rules *rules, uint64_t time);

#endif
