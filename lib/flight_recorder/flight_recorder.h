/*
 * The flight recorder: a stage that passes nothing to its output until there is a trigger or a
 * viewer. The output then gets a window that begins with the history's past, and goes on with new
 * chunks as they come.
 */
#pragma once

#include "async_sink/async_sink.h"
#include "flight_recorder/triggers.h"

struct ct_flight_recorder_options {
    uint64_t span;     /* ns of history to keep, or 0 for as much as fits in `size` */
    uint64_t size;     /* bytes of memory for it, or 0 to derive that from `span` */
    uint64_t after;    /* ns that a file goes on after its trigger */
    uint64_t hold_off; /* ns from the end of a file until there may be another */
};

/* The bytes of memory that the history will take. */
uint64_t ct_flight_recorder_size(const struct ct_flight_recorder_options *options);

/* Set up by ct_flight_recorder_init(). All but `input` is private. */
struct ct_flight_recorder {
    struct ct_chunk_sink input;
    struct ct_async_sink *output;
    struct ct_history *history;
    bool is_live;
    struct ct_triggers triggers;
    bool is_writing;     /* the output's window is open: one file, or one viewer's session */
    uint64_t until;      /* a file ends at the first CT_PROGRESS from then on */
    uint64_t viewer;     /* the one that the window is for, or 0 */
    bool has_pinned;     /* the history, for a trigger that waits */
    size_t pinned_bytes; /* that have been added since */
};

/*
 * The output and the history stay the caller's, who starts and stops the history. A live output has
 * the option `viewer`, and ignores triggers.
 */
void ct_flight_recorder_init(struct ct_flight_recorder *flight, struct ct_async_sink *output,
                             struct ct_history *history,
                             const struct ct_flight_recorder_options *options, bool is_live);
