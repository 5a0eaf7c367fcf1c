/*
 * The sink that serves events live to Tracy's viewer or to tracy-capture, one at a time. With none
 * connected, events are thrown away. No call fails because of a peer: an error ends only that
 * connection. A viewer stays connected between windows, and `stop` ends the open spans as cut.
 *
 * From the top down: viewer.h is the connection, capture.h chooses how each event is shown, zones.h
 * keeps that within the viewer's limits, and wire.h encodes it.
 *
 * A stage in front of this sink can give a new viewer earlier events. A viewer is admitted only
 * inside `serve` and ct_tracy_await_viewer(), and that call sends it no event. Its time zero is
 * fixed by the next `start`, or, inside a window, by the next `write` or `serve`. So the stage
 * checks ct_tracy_viewer_number() after each `serve`. If that has changed, it calls `stop` (spans
 * may be open), then `start` with a time in the past, and writes the earlier events.
 */
#pragma once

#include "formats/tracy/options.h"
#include "stream/sink.h"

/* Listens at once, and says where in a message. */
int ct_tracy_sink(struct ct_sink **sink, const struct ct_tracy_options *options,
                  struct ct_error *error);

/* The rest take the sink from ct_tracy_sink(). Like its other calls: one thread at a time. */

/* 0 once a viewer is connected; else -ETIMEDOUT at `deadline`, or ct_wait()'s failure. */
int ct_tracy_await_viewer(struct ct_sink *sink, uint64_t deadline, struct ct_error *error);

/* Of the viewer that is connected, counted from 1; or 0 if there is none. */
uint64_t ct_tracy_viewer_number(const struct ct_sink *sink);

/* The port that it listens on. */
int ct_tracy_port(const struct ct_sink *sink);
