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

#include "base/parse.h"
#include "stream/sink.h"

#define CT_TRACY_ANY_PORT (-1)

/* A zeroed struct is the defaults. */
struct ct_tracy_options {
    char address[256];   /* IPv4, IPv6 or a name; "" for loopback */
    int port;            /* 0: Tracy's default, or the next that is free */
    uint32_t announce;   /* the protocol to announce by UDP, or 0 */
    bool many_processes; /* name threads, plots and frames by process, and group the threads */
    uint64_t timeout;    /* ns that a viewer may take no data before it is dropped; 0: a minute */
    uint32_t text_limit; /* distinct run-time texts in one capture; 0: as many as Tracy holds */
};

/*
 * Each sets only its own fields. An error says what is accepted, but not the setting's name.
 * The first takes "[ADDRESS:]PORT" or nothing; the second "off", "on" or a release such as
 * "0.13".
 */
int ct_tracy_parse(struct ct_strview text, struct ct_tracy_options *options,
                   struct ct_error *error);
int ct_tracy_parse_announce(struct ct_strview text, struct ct_tracy_options *options,
                            struct ct_error *error);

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
