/* The handler of the signals that end a program. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum ct_fatal_action {
    CT_FATAL_SAVE, /* CACTUS_TRACE_FLIGHT_FATAL: it waits while the drain thread saves the trace */
    CT_FATAL_NOTE, /* the same with a black box: it notes the signal there, and does not wait */
    CT_FATAL_NOTIFY, /* for a live viewer: it waits briefly, and only for a crash with no handler */
};

void ct_fatal_signal_install(enum ct_fatal_action action);
void ct_fatal_signal_remove(void);

struct ct_fatal_signal {
    const char *name; /* "SIGSEGV" */
    bool may_survive; /* the program has a handler of its own */
    int32_t tid;      /* of the thread that got it */
    unsigned serial;  /* of the request */
};

/* On the drain thread: whether a handler is waiting. If so, save the trace and then release it. */
bool ct_fatal_signal_take(struct ct_fatal_signal *fatal);
void ct_fatal_signal_release(const struct ct_fatal_signal *fatal);
