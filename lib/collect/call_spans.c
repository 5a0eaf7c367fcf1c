#include "collect/call_spans.h"

#include "collect/evidence.h"
#include "collect/exited_threads.h"
#include "collect/spans.h"

/* A search of every CPU's records is too slow to make for each brief wait. */
#define WAIT_MIN (100 * CT_US)

#define WORDS_FROM(type, member, words) ((words)-offsetof(struct type, member) / sizeof(uint64_t))

static void set_holder(struct ct_drain *drain, struct ct_ring_reader *reader, int32_t tid)
{
    if (tid == reader->lock_holder)
        return;
    reader->lock_holder = tid;
    ct_add_thread_name(ct_innermost_of(drain, reader), CT_ARG_HOLDER, tid);
    ct_add_number(ct_innermost_of(drain, reader), CT_ARG_HOLDER_TID, tid);
}

void ct_call_span_begin(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t time,
                        uint32_t site, const struct ct_watched_call *call, size_t words)
{
    const struct ct_innermost span = ct_innermost_of(drain, reader);
    struct ct_event begin = ct_ring_reader_event(drain, reader, CT_BEGIN, time);

    begin.site = site;
    reader->lock_holder = 0;
    if (!ct_span_begin(
            drain, reader, &begin,
            (struct ct_open_span){.site = site, .flags = CT_BY_HAND | CT_SPAN_HAS_VALUE}))
        return;
    if (call->subject)
        ct_add_number(span,
                      ct_site_has_category(site, CT_CATEGORY_LOCK) ? CT_ARG_ADDRESS : CT_ARG_BYTES,
                      (int64_t)CT_MIN(call->subject, INT64_MAX));
    set_holder(drain, reader, (int32_t)call->holder);
    ct_add_stack(span, CT_ARG_STACK, &call->stack, WORDS_FROM(ct_watched_call, stack, words));
}

/* The innermost span's begin if it has that category. NULL too if that span is not in the trace. */
static const struct ct_event *open_call(const struct ct_drain *drain,
                                        const struct ct_ring_reader *reader, const char *category)
{
    const struct ct_event *begin = CT_SPAN_TOP(*ct_track_of(drain, reader->track));

    return begin && ct_site_has_category(begin->site, category) ? begin : NULL;
}

void ct_call_span_add_result(struct ct_drain *drain, struct ct_ring_reader *reader, uint32_t site,
                             const struct ct_call_result *result, size_t words)
{
    const struct ct_innermost span = ct_innermost_of(drain, reader);

    if (open_call(drain, reader, CT_CATEGORY_ALLOCATION))
        ct_add_number(span, CT_ARG_ADDRESS, (int64_t)result->address_or_tid);
    if (!open_call(drain, reader, CT_CATEGORY_LOCK) || words <= CT_STACK_REGISTERS)
        return;
    set_holder(drain, reader, (int32_t)result->address_or_tid);
    if (site != CT_NO_SITE)
        ct_add_text(span, CT_ARG_HOLDER_CALL, ct_strview(ct_site(site)->name));
    ct_add_stack(span, CT_ARG_HOLDER_STACK, &result->stack,
                 WORDS_FROM(ct_call_result, stack, words));
}

static bool ranks_below(int32_t tid, int32_t other)
{
    int rank, other_rank;

    return ct_own_thread_rank(tid, &rank) && ct_own_thread_rank(other, &other_rank) &&
           rank < other_rank;
}

void ct_call_span_explain_wait(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t time)
{
    const struct ct_innermost span = ct_innermost_of(drain, reader);
    const int32_t holder = reader->lock_holder, waiter = reader->ring->tid;
    const struct ct_event *begin = holder ? open_call(drain, reader, CT_CATEGORY_LOCK) : NULL;
    struct ct_task by;

    reader->lock_holder = 0;
    if (!begin || !drain->cpu_history || time < begin->time + WAIT_MIN)
        return;

    const uint64_t preempted =
        ct_cpu_history_preemption(drain->cpu_history, holder, waiter, begin->time, time, &by);

    /* A switch itself takes some microseconds, which belong to nobody. */
    if (preempted < CT_MAX(WAIT_MIN / 2, (time - begin->time) / 10))
        return;
    ct_add_number(span, CT_ARG_HOLDER_PREEMPTED, (int64_t)preempted);
    ct_add_preemptor(span, by);
    if (ranks_below(holder, waiter))
        ct_add_number(span, CT_ARG_INVERSION, 1);
}
