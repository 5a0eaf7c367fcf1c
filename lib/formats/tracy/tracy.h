/*
 * A live stream to Tracy's viewer or to tracy-capture, one at a time. With none connected, events
 * are thrown away. No call fails because of a peer: trouble costs that connection only.
 *
 * A viewer stays connected between windows. `stop` closes, as cut, whatever is still open.
 *
 * Giving a new viewer the past: one is admitted only inside `serve` and ct_tracy_await_viewer(),
 * and that call shows it nothing. Its time zero is fixed by the next `start`, or, inside a window,
 * by the next `write` or `serve`. So a stage that finds ct_tracy_connections() changed, on entry to
 * any of its calls or right after passing on `serve`, can `stop` the window (it need not end the
 * open spans first), `start` one whose time lies in the past, and write that past.
 */
#ifndef CT_FORMATS_TRACY_TRACY_H
#define CT_FORMATS_TRACY_TRACY_H

#include "formats/tracy/options.h"
#include "stream/sink.h"

/* Listens at once, and says where in a message. */
int ct_tracy_sink(struct ct_sink **sink, const struct ct_tracy_options *options,
                  struct ct_error *error);

/* The rest take what ct_tracy_sink() made, and count as calls to it: one thread at a time. */

/* 0 once a viewer is connected; else -ETIMEDOUT at `deadline`, or ct_wait()'s failure. */
int ct_tracy_await_viewer(struct ct_sink *sink, uint64_t deadline, struct ct_error *error);

bool ct_tracy_has_viewer(const struct ct_sink *sink);

/* How many viewers have been admitted so far. */
uint64_t ct_tracy_connections(const struct ct_sink *sink);

/* The port that it listens on. */
int ct_tracy_port(const struct ct_sink *sink);

#endif
