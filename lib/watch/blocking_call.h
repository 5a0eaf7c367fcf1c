/* What every wrapper of a call that may block does around it. */
#pragma once

#include "watch/lock_waits.h"

struct ct_blocking_call {
    struct ct_call call;
    const struct cactus_trace_site_ *site;
    uint64_t began; /* for ct_lock_waits_note_call() */
};

/* `may_block` is false where the arguments rule that out, and the call then gets no span. */
struct ct_blocking_call ct_blocking_call_begin(const struct cactus_trace_site_ *site,
                                               struct ct_caller *caller, bool may_block);
void ct_blocking_call_end(struct ct_blocking_call *blocking);

/* In a wrapper: the rest of the block is the call. */
#define CT_BLOCKING_CALL(label, category, may_block)                                               \
    __attribute__((cleanup(ct_blocking_call_end), unused)) struct ct_blocking_call blocking_ =     \
        ct_blocking_call_begin(CT_SITE(label, category), CT_CALLER(), may_block)
