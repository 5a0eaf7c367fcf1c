/*
 * The flight recorder: a stage that keeps the recent history, and gives its sink a window only when
 * there is a reason to. That window holds the history, and goes on with the events as they come.
 */
#ifndef CT_FLIGHT_RECORDER_FLIGHT_RECORDER_H
#define CT_FLIGHT_RECORDER_FLIGHT_RECORDER_H

#include "stream/sink.h"

struct ct_flight_recorder_options {
    uint64_t span;     /* ns of the history to keep, or 0 for as much as fits */
    uint64_t size;     /* bytes to keep it in, or 0 for an amount that suits the span */
    uint64_t after;    /* ns that a file goes on after its trigger */
    uint64_t hold_off; /* ns from the end of a file until there may be another */
    /*
     * For a live sink, which triggers mean nothing to: a number for its present viewer, or 0 while
     * it has none. Each new one gets a window that lasts as long as it stays.
     */
    uint64_t (*viewer)(const struct ct_sink *sink);
};

/* The bytes that it keeps the history in. */
uint64_t ct_flight_recorder_size(const struct ct_flight_recorder_options *options);

/*
 * A failure of `sink` is told in a message, and costs that one file.
 * NULL, with `sink` closed, if it is NULL or memory is short.
 */
struct ct_sink *ct_flight_recorder(struct ct_sink *sink,
                                   const struct ct_flight_recorder_options *options);

#endif
