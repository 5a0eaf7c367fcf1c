/* One Tracy sink for a test, on a free loopback port, and short ways to write events to it. */
#pragma once

#include "base/time.h"
#include "formats/tracy/server.h"
#include "formats/tracy/tracy.h"
#include "stream/site.h"

#define FIXTURE_PID 70

extern struct ct_sink *fixture_sink;

/* The macro takes the fields of struct ct_tracy_options. */
#define fixture_open(...)                                                                          \
    fixture_open_with((struct ct_tracy_options){.port = CT_TRACY_ANY_PORT, __VA_ARGS__})
void fixture_open_with(struct ct_tracy_options options);
void fixture_close(void);

/* The library's messages so far, a line each. */
const char *fixture_messages(void);

/* Lets the sink serve its peers once. */
struct ct_poll_set fixture_serve(void);
#define fixture_serve_until(condition) ct_wait_until((fixture_serve(), (condition)))

/* A server that the sink has admitted. */
struct ct_server *fixture_connect(uint32_t version);

/* Like ct_server_leave(), but serves the sink, since the server first waits for its names. */
struct ct_server *fixture_leave(struct ct_server *server);

/* Opens the sink, connects, starts a window at time 0 and declares track 0, "main". */
struct ct_server *fixture_begin(uint32_t version);

/* Closes the sink, and returns the server once it has a complete capture. */
struct ct_server *fixture_end(struct ct_server *server);

void fixture_start(uint64_t time);
void fixture_flush(void);
void fixture_stop(uint64_t time);

/* Writes the window of support/every_kind.h. */
void fixture_write_every_kind(void);

/* These queue events, which the next of the calls above writes to the sink. */
void put(struct ct_event event);
void put_track(uint32_t track, int32_t pid, int32_t tid, const char *name, uint64_t time);
void put_named(enum ct_kind kind, uint32_t track, const char *name, uint64_t time);
void put_value(enum ct_kind kind, uint32_t track, const char *name, uint64_t time, unsigned flags,
               uint64_t value);
void put_real(enum ct_kind kind, uint32_t track, const char *name, uint64_t time, double value);
void put_text(enum ct_kind kind, uint32_t track, const char *name, uint64_t time, const char *text);
void put_end(uint32_t track, uint64_t time);
void put_span(uint32_t track, const char *name, uint64_t begin, uint64_t end);

/* A port on loopback that nothing else will take, but that the sink can. */
int fixture_reserve_port(void);

/* Moves the test into a network namespace with nothing but loopback, or skips it. */
void fixture_private_network(void);
