/* A sink that records its windows in memory, and fails the test if they break a rule of event.h. */
#pragma once

#include "support/streams/checker.h"

struct ct_recorded_window {
    struct ct_window window;
    uint64_t stop_time; /* 0 until it has stopped */
    struct ct_event *events;
    size_t count, capacity;
};

struct ct_recording {
    struct ct_sink sink; /* closing it frees nothing */
    struct ct_recorded_window *windows;
    size_t count, capacity;
    const char *damage; /* the .ctrace reader's reports of damage, one to a line */
    int failure;        /* of that reader, like `error` */
    struct ct_error error;
    struct ct_stream_checker rules;
};

struct ct_recording *ct_recording_new(void);

/* Each reads .ctrace: bytes, fed `step` at a time; or a file in the test's directory. */
struct ct_recording *ct_recording_of_bytes(const void *data, size_t size, size_t step);
struct ct_recording *ct_recording_of_file(const char *path);

/* Plays the window into the sink, in writes of `step` events with a flush after each. */
void ct_window_write(const struct ct_recorded_window *recorded, struct ct_sink *sink, size_t step);

/* Every field of the event, as a line of text. The last two lines returned stay valid. */
const char *ct_event_line(const struct ct_event *event);

/* Whether it is an event that cutting a stream into windows may add or remove. */
bool ct_is_structural_or_cut(const struct ct_event *event);

/*
 * Checks that `part` is the events of `whole` from index `at` on, ignoring structural and cut
 * events. Returns the index at which it ends.
 */
size_t ct_assert_part_of(const struct ct_recorded_window *part,
                         const struct ct_recorded_window *whole, size_t at);

void ct_assert_same_window(const struct ct_recorded_window *actual,
                           const struct ct_recorded_window *expected);

/* How many events there are of that kind, and with that site's name unless `name` is NULL. */
size_t ct_window_count(const struct ct_recorded_window *recorded, enum ct_kind kind,
                       const char *name);
