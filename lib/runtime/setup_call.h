/* What each set-up call of the API does first and last, and the text of cactus_trace_error(). */
#pragma once

#include <stdbool.h>

#include "base/error.h"

struct ct_setup_call {
    struct ct_error error;
    int cancel_state;
    int saved_errno;
};

/*
 * Saves errno, and keeps the thread from being cancelled with a lock held. False, with the error
 * set, where the call would deadlock: on a library thread, or inside another set-up call.
 */
bool ct_setup_call_enter(struct ct_setup_call *call);

/* The `code` of a call that returns nothing, and so leaves cactus_trace_error() as it is. */
#define CT_KEEP_LAST_ERROR 1

/* After a successful enter. Returns `code`, and keeps `call->error` if that is a failure. */
int ct_setup_call_leave(struct ct_setup_call *call, int code);
