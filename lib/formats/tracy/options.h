/* The settings of the Tracy output, and how they are read from text. */
#pragma once

#include "base/error.h"
#include "base/strview.h"

#define CT_TRACY_ANY_PORT (-1)

/* A zeroed struct is the defaults. */
struct ct_tracy_options {
    char address[256];   /* IPv4, IPv6 or a name; "" for loopback */
    int port;            /* 0: Tracy's default, or the next that is free */
    uint32_t announce;   /* the protocol version to announce by UDP, or 0 */
    bool many_processes; /* name threads, plots and frames by process, and group the threads */
    bool dies_at_crash;  /* a CT_CRASH is this process's own, so the capture is completed there */
    uint64_t timeout;    /* ns that a viewer may read nothing before it is dropped; 0: a minute */
    uint32_t text_limit; /* distinct run-time texts in one capture; 0: as many as Tracy holds */
};

/*
 * The first takes "[ADDRESS:]PORT" or nothing; the second "off", "on" or a release such as "0.13".
 * Each sets only its own fields. An error says what is accepted; the caller names the setting.
 */
int ct_tracy_parse(struct ct_strview text, struct ct_tracy_options *options,
                   struct ct_error *error);
int ct_tracy_parse_announce(struct ct_strview text, struct ct_tracy_options *options,
                            struct ct_error *error);
