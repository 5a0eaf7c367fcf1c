#include "watch/blocking_call.h"

#include "watch/threads.h"

struct ct_blocking_call ct_blocking_call_begin(const struct cactus_trace_site_ *site,
                                               struct ct_caller *caller, bool may_block)
{
    struct ct_blocking_call blocking = {.site = site, .began = ct_anyone_waits() ? ct_now() : 0};

    if (ct_library.finds_loops && !ct_self.is_watched)
        ct_adopt_if_real_time();
    if (may_block && ct_thread_watches(CT_WATCH_CALLS))
        blocking.call = ct_call_begin(site, caller, 0, 0);
    return blocking;
}

void ct_blocking_call_end(struct ct_blocking_call *blocking)
{
    ct_call_end(&blocking->call);
    if (ct_anyone_waits())
        ct_lock_waits_note_call(blocking->site, blocking->began);
}
