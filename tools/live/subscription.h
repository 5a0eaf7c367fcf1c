/* Reads one traced process's stream of events from its socket, and writes it to a sink. */
#pragma once

#include "formats/ctrace/reader.h"
#include "live/connection.h"

/* Returned in place of 0 or a negative errno: the subscription is over, and is to be removed. */
#define CT_SUBSCRIPTION_OVER 1

struct ct_subscription {
    struct ct_connection connection;
    struct ct_sink *sink;            /* NULL until the process has replied and passed the filter */
    struct ct_ctrace_reader *reader; /* NULL until it has accepted CT_IPC_SUBSCRIBE */
    void *data;                      /* for the ct_subscription_handlers */
    uint64_t events, dropped;        /* a span counts as one */
    uint64_t events_shown;           /* `events` when status_lines.c last drew it */
    uint64_t progress;               /* all events before this time have been read */
    int64_t clock_shift;             /* from the process's clock to the command's */
    uint64_t last_input_at;
    unsigned warnings;
    bool has_begun; /* the start of the stream has been read */
    bool in_window;
    bool is_incomplete;      /* the stream has had a gap, or has no end */
    bool was_running;        /* the process was there when the set was opened */
    bool has_more;           /* the reader may hold more events, even if the socket is empty */
    bool is_ending;          /* ct_subscription_end() has been called */
    bool was_recovered;      /* the socket has ended, and any black box has been tried */
    char box_path[PATH_MAX]; /* of a black box with a name, if all of it is in the stream; or "" */
    struct ct_subscription *next;
};

/* Passes on some of what has arrived, without waiting. Only a failure of the sink is an error. */
int ct_subscription_read(struct ct_subscription *subscription, struct ct_error *error);

/* Asks the process to send what it still holds and end its stream. Keep reading until it has. */
void ct_subscription_end(struct ct_subscription *subscription);

/* For a stream that is given up inside a window: ends that as one with no end, if there is one. */
int ct_subscription_break_off(struct ct_subscription *subscription, struct ct_error *error);
