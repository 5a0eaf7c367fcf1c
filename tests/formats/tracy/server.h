/*
 * A strict stand-in for Tracy's viewer, which Tracy calls the server, on a thread of its own. It
 * queries names as the real one does. It fails the test for anything that would make the real one
 * fail, assert or silently show something wrong.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/buffer.h"
#include "base/hash_table.h"
#include "support/test.h"

#define CT_SERVER_VERSIONS 69, 74, 76, 82
#define CT_SERVER_START_UP_END 1 /* the real viewer asserts that this tick is not 0 */

enum ct_seen_kind {
    CT_SEEN_ZONE,
    CT_SEEN_MESSAGE,
    CT_SEEN_POINT,
    CT_SEEN_FRAME,
};

/* Times are CLOCK_MONOTONIC. What is known by a key gets its text in ct_server_finish(). */
struct ct_seen {
    enum ct_seen_kind kind;
    uint64_t time, end;
    uint64_t key;
    uint32_t thread;
    uint32_t color;
    uint32_t line;
    int severity; /* -1 where the protocol has none */
    double value;
    const char *row;   /* the thread's name */
    const char *name;  /* of the location, plot or frame set; or the message */
    const char *label; /* a zone's own name, or NULL */
    const char *text;  /* its notes, with ';' between them; or NULL */
    const char *file, *function;
    size_t parent; /* the enclosing zone's index plus 1 */
};

struct ct_server_thread {
    uint64_t time;
    size_t open; /* the innermost zone's index plus 1 */
    int32_t group;
};

struct ct_server {
    /* These may be used while it runs. */
    atomic_bool stalled;        /* set it to stop reading */
    atomic_bool ignores_frames; /* set it to read on, but keep nothing */
    atomic_bool discards_zones; /* set it to check and count zones, but not keep them */
    atomic_bool leaving;        /* set it to hang up once all names have come */
    atomic_bool left;           /* its thread has ended */
    atomic_size_t shown;        /* zones, messages, points and marks so far */
    atomic_size_t ends;         /* of zones */
    atomic_size_t named;        /* threads */
    atomic_size_t pauses;       /* messages that tracing is off */
    atomic_size_t losses;       /* messages about dropped events */

    /* These after it has finished. */
    uint8_t status;
    bool terminated;
    uint64_t pid, zero;
    size_t empty_frames; /* marks of the main set at the end of start-up; they are not in `seen` */
    char program[64];
    struct ct_seen *seen;
    size_t count;
    struct ct_hash_table threads; /* of struct ct_server_thread */
    struct ct_hash_table locations, inline_locations;

    /* Private. */
    uint32_t version;
    int fd;
    pthread_t handle;
    const char *fault;
    size_t capacity, open_zones;
    const char *at, *end; /* the rest of the frame */
    uint64_t tick;
    uint32_t thread;
    const char *string;
    struct ct_seen location;
    struct ct_hash_table names, frame_sets;
    struct ct_buffer queries;
    size_t sent, answered; /* queries */
};

/* A socket connected to that port on loopback, once something listens there. */
int ct_server_dial(int port);

/* Connects and sends the handshake. */
struct ct_server *ct_server_start(int port, uint32_t version);

/* The bytes that wait in the client's socket, because the server's has no room for them. */
size_t ct_server_unsent(const struct ct_server *server);

/* Waits for the connection's end, and fails the test on a fault. Returns `server`. */
struct ct_server *ct_server_finish(struct ct_server *server);

/* The same, but hangs up first. */
struct ct_server *ct_server_leave(struct ct_server *server);

/*
 * All that was seen, a line each and without the library's notices:
 *
 *     zone ROW|NAME[ as LABEL]|BEGIN-END[|TEXT]    message ROW|TEXT|TIME
 *     point NAME|VALUE|TIME                        frame NAME|TIME
 */
const char *ct_server_listing(const struct ct_server *server);

/* How many of this kind have a name that begins so. */
size_t ct_server_count(const struct ct_server *server, enum ct_seen_kind kind, const char *start);

/* The first of them; the test fails if there is none. */
const struct ct_seen *ct_server_find(const struct ct_server *server, enum ct_seen_kind kind,
                                     const char *start);

/* Shared by the server's two source files. */
void ct_server_decode(struct ct_server *server);
_Noreturn void ct_server_fault(struct ct_server *server, const char *fault);
const char *ct_server_name(const struct ct_server *server, int query, uint64_t key);

#define CT_SERVER_CHECK(server, condition)                                                         \
    ((condition) ? (void)0 : ct_server_fault(server, #condition))

#define CT_SERVER_QUERY_BYTES 13

enum ct_server_query {
    CT_QUERY_TERMINATE,
    CT_QUERY_STRING,
    CT_QUERY_THREAD,
    CT_QUERY_LOCATION,
    CT_QUERY_PLOT,
    CT_QUERY_FRAME,
};

struct ct_server_location {
    uint64_t name, function, file;
    uint32_t line;
};
