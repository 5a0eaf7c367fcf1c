/* What every set-up call does first and last. */
#ifndef CT_RUNTIME_SETUP_CALL_H
#define CT_RUNTIME_SETUP_CALL_H

#include <stdbool.h>

#include "base/error.h"

struct ct_setup_call {
    struct ct_error error;
    int cancel_state;
    int saved_errno;
};

/*
 * Keeps the thread from being cancelled with a lock held. False, with the error set, where the call
 * would wait for itself: in a message handler, or in a signal handler that interrupted another.
 */
bool ct_setup_call_enter(struct ct_setup_call *setup);

/* For a call that has no result, and so leaves cactus_trace_error() as it is. */
#define CT_KEEP_LAST_ERROR 1

/* After a successful enter. Returns `code`, and keeps its cause for cactus_trace_error(). */
int ct_setup_call_leave(struct ct_setup_call *setup, int code);

#endif
