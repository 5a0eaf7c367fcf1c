/*
 * Decides what is recorded and who gets it. Once the drain thread runs, only it may call these.
 *
 * The program's own outputs get events while tracing is switched on. A guest, such as a subscriber
 * on the control socket, gets them for as long as it is there, and keeps the gates open. The log
 * printer always gets them.
 */
#ifndef CT_RUNTIME_DISPATCHER_H
#define CT_RUNTIME_DISPATCHER_H

#include "collect/drain.h"
#include "runtime/settings.h"

enum ct_role {
    CT_OWN_OUTPUT,
    CT_GUEST,
    CT_PRINTER
};

struct ct_line {
    struct ct_sink *sink;
    enum ct_role role;
    bool connected;
};

struct ct_switchboard {
    struct ct_sink sink; /* the drain's: hands each batch to the connected lines */
    struct ct_drain *drain;
    struct ct_line *lines;
    size_t line_count;
    size_t line_capacity;
    enum ct_clock_choice clock;
    uint64_t clock_checked;
    int32_t print_level;
    bool on;        /* as the user has switched it */
    bool recording; /* the gates are open */
    bool settled;   /* init is over */
    struct ct_batch batch;
};

/* False if memory is short. */
bool ct_switchboard_init(struct ct_switchboard *board, const struct ct_settings *settings);
void ct_switchboard_free(struct ct_switchboard *board);

/* `sink` must not fail or wait long, so it is a relay's. It stays the caller's. */
bool ct_switchboard_add(struct ct_switchboard *board, struct ct_sink *sink, enum ct_role role);

/* Completes its window first. */
void ct_switchboard_remove(struct ct_switchboard *board, struct ct_sink *sink);

/* Also brings lines that were added into effect: ct_switchboard_set(board, board->on). */
void ct_switchboard_set(struct ct_switchboard *board, bool on);

/* Completes every line's window, and closes every gate. */
void ct_switchboard_shut(struct ct_switchboard *board);

/* Call it often: moves to the vDSO clock if the kernel stops trusting the counter. */
void ct_switchboard_watch_clock(struct ct_switchboard *board);

/* For ct_relay_options: the drain waits for one output only while that costs no other its data. */
bool ct_switchboard_may_wait(void *board);

#endif
