/*
 * Checks a stream against the rules of event.h. It shares only the table of kinds with the code
 * that it checks. A zeroed struct is ready.
 */
#pragma once

#include "base/hash_table.h"
#include "stream/sink.h"

struct ct_stream_checker {
    struct ct_checked_track *tracks;
    size_t track_count;
    struct ct_hash_table flow_times;
    uint64_t window_time;
    bool in_window;
};

/* Each returns a description of the rule that is broken, or NULL. */
const char *ct_stream_check_start(struct ct_stream_checker *rules, const struct ct_window *window);
const char *ct_stream_check_event(struct ct_stream_checker *rules, const struct ct_event *event);
const char *ct_stream_check_stop(struct ct_stream_checker *rules, uint64_t time);
