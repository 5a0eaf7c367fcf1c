#include "runtime/setup_call.h"

#include <cactus_trace/cactus_trace.h>

#include "base/alloc.h"
#include "base/thread.h"
#include "runtime/thread_exit.h"

static CT_THREAD_LOCAL struct {
    bool in_call;
    const char *error;
    struct ct_error *copy; /* on the heap: a library loaded by dlopen gets little static TLS */
} self;

static void free_copy(void)
{
    ct_free(self.copy);
    self.copy = NULL;
    self.error = NULL;
}

static const char *copy_error(const struct ct_error *error)
{
    if (!self.copy && !(self.copy = ct_alloc(sizeof *self.copy)))
        return "out of memory; if it is locked, raise RLIMIT_MEMLOCK (ulimit -l)";
    ct_at_thread_exit(free_copy);
    *self.copy = *error;
    return self.copy->text;
}

bool ct_setup_call_enter(struct ct_setup_call *call)
{
    if (self.in_call || ct_thread_self()) {
        self.error = "a set-up call was made from a message handler or a signal handler";
        return false;
    }
    self.in_call = true;
    call->saved_errno = errno;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &call->cancel_state);
    return true;
}

int ct_setup_call_leave(struct ct_setup_call *call, int code)
{
    if (code != CT_KEEP_LAST_ERROR)
        self.error = code ? copy_error(&call->error) : NULL;
    self.in_call = false;
    errno = call->saved_errno;
    pthread_setcancelstate(call->cancel_state, NULL);
    return code;
}

const char *cactus_trace_error(void)
{
    return self.error ? self.error : "";
}
