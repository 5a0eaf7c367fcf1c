/*
 * The protocol between a traced process and the command, whichever of them made the connection:
 *
 *  1. The process sends a reply at once, with its state. That is all that `list` needs.
 *  2. The command closes the connection, or sends one request and gets one more reply.
 *  3. After CT_IPC_SUBSCRIBE, a .ctrace stream follows. To unsubscribe, the command shuts down its
 *     writing side, reads up to the window's end, and closes the connection. If the process has a
 *     black box, the reply to that request passes its descriptor.
 *
 * Both messages keep their size and their fields for ever, in the host's byte order. A later
 * version may add commands and flags, and use the spare words, which are 0 until then.
 */
#pragma once

#include <stddef.h>

#include "stream/event.h"

#define CT_IPC_VERSION 1
#define CT_IPC_TEXT_MAX 1024

/* `capture -- PROGRAM` sets it to a socket directory that holds only that capture's socket. */
#define CT_CAPTURE_VARIABLE "CACTUS_TRACE_CAPTURE"

/* It also sets this to "on", for a program or a plugin that has markers but calls no init. */
#define CT_AUTO_VARIABLE "CACTUS_TRACE_AUTO"

/* `run` sets this too: the library is to start by itself, and to find the program's loops. */
#define CT_RUN_VARIABLE "CACTUS_TRACE_RUN"

enum ct_ipc_command {
    CT_IPC_SUBSCRIBE = 1,
    CT_IPC_START,
    CT_IPC_STOP,
    CT_IPC_SNAPSHOT, /* the text is the reason */
    CT_IPC_SET_CATEGORIES,
};

enum ct_ipc_flag {
    CT_IPC_TRACING_IS_ON = 1 << 0, /* the process's own outputs are recording */
    CT_IPC_HAS_FLIGHT_RECORDER = 1 << 1,
    CT_IPC_OUTPUT_HAS_FAILED = 1 << 2, /* tracing is on, but an output records nothing */
    CT_IPC_HAS_BLACK_BOX = 1 << 3, /* one with a name, which records even while tracing is off */
};

struct ct_ipc_header {
    char magic[8];
    uint32_t version; /* the sender's */
    int32_t code;     /* in a request, the command; in a reply, 0 or a negative errno */
};

struct ct_ipc_request {
    struct ct_ipc_header head;
    uint64_t spare[4];
    char text[CT_IPC_TEXT_MAX];
};

struct ct_ipc_reply {
    struct ct_ipc_header head;
    struct ct_process process;
    uint32_t flags, subscribers;
    uint64_t threads, events, dropped;
    uint64_t spare[4];
    char categories[CT_IPC_TEXT_MAX];
    char text[CT_IPC_TEXT_MAX]; /* what was done, or why not */
};

_Static_assert(sizeof(struct ct_ipc_request) == 1072, "the protocol is fixed");
_Static_assert(sizeof(struct ct_ipc_reply) == 2296, "the protocol is fixed");

struct ct_ipc_header ct_ipc_header(int32_t code);

/* Never waits: a socket has room for a connection's few messages. False if the peer has gone. */
bool ct_ipc_send(int fd, const void *message, size_t size);

/* The same, and passes a descriptor with it. */
bool ct_ipc_send_with_fd(int fd, const void *message, size_t size, int passed);

/*
 * Reads more of a message without waiting; `*received` counts its bytes so far. Returns 1 once it
 * is complete, 0 before that, -EPROTO as soon as its magic is wrong, or -ECONNRESET if the peer has
 * gone. A descriptor that comes with it goes to `*passed`, or is dropped if that is NULL.
 */
int ct_ipc_receive(int fd, void *message, size_t size, size_t *received, int *passed);
