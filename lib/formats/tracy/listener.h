/* The listening socket, and the peers that have not been admitted yet. Nothing here waits. */
#ifndef CT_FORMATS_TRACY_LISTENER_H
#define CT_FORMATS_TRACY_LISTENER_H

#include <netinet/in.h>

#include "formats/tracy/options.h"
#include "formats/tracy/protocol.h"
#include "stream/sink.h"

#define CT_TRACY_PEERS_MAX 8 /* one more, and the oldest silent one goes */

union ct_tracy_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

struct ct_tracy_peer {
    int fd;
    uint64_t deadline;
    size_t length; /* of the handshake so far */
    struct {
        char magic[8];
        uint32_t version;
    } handshake;
};

struct ct_tracy_listener {
    int fd;
    int port;
    union ct_tracy_address address;
    uint64_t retry_at;     /* after accept has failed */
    uint64_t next_warning; /* after a message about a peer */
    size_t peer_count;
    struct ct_tracy_peer peers[CT_TRACY_PEERS_MAX]; /* oldest first */
};

int ct_tracy_listen(struct ct_tracy_listener *listener, const struct ct_tracy_options *options,
                    struct ct_error *error);
void ct_tracy_listener_close(struct ct_tracy_listener *listener);

/* Accepts peers and reads their greetings. Those of a version that we speak then await a verdict.
 */
void ct_tracy_listener_poll(struct ct_tracy_listener *listener);

/* The socket of such a peer, now the caller's; or -1. */
int ct_tracy_listener_admit(struct ct_tracy_listener *listener, struct ct_tracy_protocol *protocol);

/* Tells all such peers that there is a viewer already. */
void ct_tracy_listener_refuse(struct ct_tracy_listener *listener);

void ct_tracy_listener_watch(const struct ct_tracy_listener *listener,
                             struct ct_poll_set *interest);

/* A message about a peer; a few seconds pass between two, so that none can fill the log. */
void ct_tracy_warn(struct ct_tracy_listener *listener, const char *text);

#endif
