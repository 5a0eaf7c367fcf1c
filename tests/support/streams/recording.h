/* A sink that keeps what it is given, and fails the test if that breaks the model's rules. */
#ifndef CT_TESTS_SUPPORT_STREAMS_RECORDING_H
#define CT_TESTS_SUPPORT_STREAMS_RECORDING_H

#include "support/streams/rules.h"

struct ct_recorded_window {
    struct ct_window window;
    uint64_t stop_time; /* 0 until it has stopped */
    struct ct_event *events;
    size_t count, capacity;
};

struct ct_recording {
    struct ct_sink sink;                /* closing it does nothing: all lasts until the test ends */
    struct ct_recorded_window *windows; /* one for each window */
    size_t count, capacity;
    const char *damage; /* a line for each of the reader's reports */
    int failure;        /* the reader's */
    struct ct_error error;
    struct ct_rules rules;
};

struct ct_recording *ct_recording_new(void);

/* What the reader makes of the bytes, given `step` at a time; or of a file in the test's directory.
 */
struct ct_recording *ct_recording_of_bytes(const void *data, size_t size, size_t step);
struct ct_recording *ct_recording_of_file(const char *path);

/* One whole window, in writes of `step` events with a flush after each. */
void ct_window_play(const struct ct_recorded_window *recorded, struct ct_sink *sink, size_t step);

/* All that a sink can see of an event, as a line. It is valid until the next call but one. */
const char *ct_event_line(const struct ct_event *event);

/* Whether it is of the sort that cutting a stream adds or takes away. */
bool ct_is_structural_or_cut(const struct ct_event *event);

/* Bookkeeping aside, `part` is the events of `whole` from index `at` on. Gives where it ends. */
size_t ct_assert_part_of(const struct ct_recorded_window *part,
                         const struct ct_recorded_window *whole, size_t at);

void ct_assert_same_window(const struct ct_recorded_window *actual,
                           const struct ct_recorded_window *expected);

/* How many events there are of that kind, and with that site's name unless `name` is NULL. */
size_t ct_window_count(const struct ct_recorded_window *recorded, enum ct_kind kind,
                       const char *name);

#endif
