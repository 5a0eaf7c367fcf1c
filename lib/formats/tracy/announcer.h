/* Broadcasts the UDP datagram that puts a program on the viewer's list of clients. */
#pragma once

#include "formats/tracy/listener.h"

struct ct_tracy_announcer {
    int fd;      /* -1 if announcements are off */
    bool listed; /* the last datagram put the program on the list */
    uint64_t started;
    uint64_t due;
    struct sockaddr_in destination;
    struct {
        uint16_t layout;
        uint16_t port;
        uint32_t version;
        uint64_t pid;
        int32_t age; /* in seconds; -1 takes the entry off the list */
        char name[64];
    } datagram;
};

/* A `version` of 0 announces nothing. A listener on loopback is announced on loopback only. */
int ct_tracy_announcer_open(struct ct_tracy_announcer *announcer, uint32_t version,
                            const struct ct_tracy_listener *listener,
                            const struct ct_process *process, struct ct_error *error);

/* Sends a datagram if one is due. Unless a viewer could connect (`available`), leaves the list. */
void ct_tracy_announce(struct ct_tracy_announcer *announcer, bool available,
                       struct ct_poll_set *interest);

void ct_tracy_announcer_close(struct ct_tracy_announcer *announcer);
