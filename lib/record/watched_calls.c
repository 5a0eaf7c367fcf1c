#include "record/watched_calls.h"

#include <cactus_trace/sites.h>

#include "record/extended.h"
#include "record/producer.h"
#include "record/registry.h"
#include "record/slow_path.h"

#define SCAN_BYTES (8 * CT_KIB)
#define WORDS_BEFORE(type, member) (offsetof(struct type, member) / sizeof(uint64_t))

_Static_assert(offsetof(struct ct_lock_release, stack) - offsetof(struct ct_lock_release, tid) ==
                   offsetof(struct ct_call_result, stack),
               "a release ends in a struct ct_call_result");

/* Evidence belongs to no category, so it is recorded whenever tracing is on. */
static uintptr_t gate(void)
{
    return cactus_trace_library_is_open_() ? CACTUS_TRACE_GATE_SLOW_ : CACTUS_TRACE_GATE_OFF_;
}

static uint32_t window(void)
{
    return __atomic_load_n(&ct_producers.window, __ATOMIC_RELAXED);
}

#ifdef __arm__
#define THUMB_BIT UINT64_C(1) /* set in a return address into Thumb code */
#else
#define THUMB_BIT UINT64_C(0)
#endif

/* Returns the words in use. `pc` is put inside the call instruction, which has the right line. */
static size_t take_stack(struct ct_stack *stack, const struct ct_caller *caller)
{
    stack->pc = (ct_stack_slot_value(caller->return_address) & ~THUMB_BIT) - 1;
    stack->sp = caller->sp;
    stack->fp = caller->fp;
    stack->lr = 0;
    if (!CT_HAS_STACKS)
        return CT_STACK_REGISTERS;
    return ct_stack_scan(stack, (const uint64_t *)caller->sp,
                         CT_MIN(caller->stack_end - caller->sp, SCAN_BYTES) / sizeof(uint64_t));
}

uint32_t ct_record_call(const struct cactus_trace_site_ *site, const struct ct_caller *caller,
                        uint64_t subject, int32_t holder)
{
    if (gate() == CACTUS_TRACE_GATE_OFF_ || ct_producers_are_paused())
        return 0;

    const uint32_t token = window();
    struct ct_watched_call call;

    call.subject = subject;
    call.holder = (uint32_t)holder;
    ct_record_words(gate(), site, CT_WATCHED_CALL, &call,
                    WORDS_BEFORE(ct_watched_call, stack) + take_stack(&call.stack, caller));
    return token;
}

void ct_record_call_end(uint32_t token, const void *memory, const struct ct_lock_release *release)
{
    /* In a later window, the end would close a span of the program's. */
    if (token != window() || gate() == CACTUS_TRACE_GATE_OFF_)
        return;
    if (memory)
        ct_record_extended(gate(), NULL, CT_CALL_RESULT, &(uint64_t){(uintptr_t)memory});
    else if (release)
        ct_record_words(gate(), release->call, CT_CALL_RESULT, &release->tid,
                        WORDS_BEFORE(ct_call_result, stack) + release->stack_words);
    ct_record_span(gate(), CACTUS_TRACE_IS_END_, 0, 0);
}

void ct_describe_lock_release(struct ct_lock_release *release, const struct ct_caller *caller)
{
    release->tid = (uint32_t)ct_own_tid();
    release->stack_words = take_stack(&release->stack, caller);
}

void ct_record_loop_wake(const struct cactus_trace_site_ *site, const struct ct_loop_wake *wake)
{
    ct_record_extended(gate(), site, CT_LOOP_WAKE, wake);
}

void ct_record_loop_sleep(uint64_t next_release)
{
    ct_record_extended(gate(), NULL, CT_LOOP_SLEEP, &next_release);
}
