/* CACTUS_TRACE_FLIGHT_FATAL: a signal handler that waits while the drain thread saves the trace. */
#pragma once

#include <stdbool.h>

void ct_fatal_signal_install(void);
void ct_fatal_signal_remove(void);

struct ct_fatal_signal {
    const char *name; /* "SIGSEGV" */
    bool may_survive; /* the program has a handler of its own */
    unsigned serial;  /* of the request */
};

/* On the drain thread: whether a handler is waiting. If so, save the trace and then release it. */
bool ct_fatal_signal_take(struct ct_fatal_signal *fatal);
void ct_fatal_signal_release(const struct ct_fatal_signal *fatal);
