/* Listens for viewers, and reads the handshakes of new peers. No call here blocks. */
#pragma once

#include <netinet/in.h>

#include "formats/tracy/options.h"
#include "formats/tracy/protocol.h"
#include "stream/sink.h"

#define CT_TRACY_PEERS_MAX 8 /* not yet admitted; one more, and the oldest silent one is closed */

union ct_tracy_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

struct ct_tracy_peer {
    int fd;
    uint64_t deadline; /* for its handshake */
    size_t length;     /* of the handshake so far */
    struct {
        char magic[8];
        uint32_t version;
    } handshake;
};

struct ct_tracy_listener {
    int fd;
    int port;
    union ct_tracy_address address;
    uint64_t retry_at;     /* when to try again after accept() has failed, or 0 */
    uint64_t next_warning; /* the earliest time for ct_tracy_warn() to print again */
    size_t peer_count;
    struct ct_tracy_peer peers[CT_TRACY_PEERS_MAX]; /* oldest first */
};

int ct_tracy_listen(struct ct_tracy_listener *listener, const struct ct_tracy_options *options,
                    struct ct_error *error);
void ct_tracy_listener_close(struct ct_tracy_listener *listener);

/*
 * Accepts peers and reads their handshakes. One with a supported version then waits for either of
 * the next two calls.
 */
void ct_tracy_listener_poll(struct ct_tracy_listener *listener);

/* The socket of the oldest waiting peer, which the caller must close; or -1. */
int ct_tracy_listener_admit(struct ct_tracy_listener *listener, struct ct_tracy_protocol *protocol);

/* Tells every waiting peer that there is a viewer already, and disconnects it. */
void ct_tracy_listener_refuse(struct ct_tracy_listener *listener);

void ct_tracy_listener_watch(const struct ct_tracy_listener *listener,
                             struct ct_poll_set *interest);

/* Prints a message about a peer, at most one in five seconds so that no peer can fill the log. */
void ct_tracy_warn(struct ct_tracy_listener *listener, const char *text);
