/*
 * The flight recorder: a stage that keeps recent events in memory, and passes nothing to its sink
 * until there is a trigger or a viewer. The sink then gets a window that begins with the kept
 * events, and goes on with new ones as they come.
 */
#pragma once

#include "stream/sink.h"

struct ct_flight_recorder_options {
    uint64_t span;     /* ns of history to keep, or 0 for as much as fits in `size` */
    uint64_t size;     /* bytes of memory for it, or 0 to derive that from `span` */
    uint64_t after;    /* ns that a file goes on after its trigger */
    uint64_t hold_off; /* ns from the end of a file until there may be another */
    /*
     * Set for a live sink, such as Tracy's; triggers are then ignored. Returns a number that
     * identifies the connected viewer, or 0 if there is none. Each new viewer gets a window that
     * lasts until it disconnects.
     */
    uint64_t (*viewer)(const struct ct_sink *sink);
};

/* The bytes of memory that the history will take. */
uint64_t ct_flight_recorder_size(const struct ct_flight_recorder_options *options);

/*
 * Takes ownership of `sink`. A failure of that sink is reported in a message and loses one file;
 * the recorder itself goes on. Returns NULL, having closed `sink`, if it is NULL or memory is
 * short.
 */
struct ct_sink *ct_flight_recorder(struct ct_sink *sink,
                                   const struct ct_flight_recorder_options *options);
