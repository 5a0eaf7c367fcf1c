#include "causes/explainer.h"

#include <string.h>

#include "causes/usual.h"
#include "cli/xalloc.h"

#define SETTLED_AFTER (60 * CT_MS) /* stolen time is found up to two passes of the drain later */
#define PAST_KEPT CT_SECOND        /* for a tick whose release was long before its begin */
#define WAITING_TICKS_MAX 8192     /* on one thread */
#define WAITING_MISSES_MAX 4096    /* in all */
#define LOOPS_MAX 4096             /* then the oldest is forgotten */

struct thread {
    struct ct_timeline timeline;
    struct ct_intervals ticks;
};

/* The ticks of one name on one thread. */
struct loop {
    struct ct_usual usual;
    struct ct_tick_totals *totals;
    uint64_t last_end;
};

struct waiting_miss {
    struct ct_tick tick;
    struct ct_shares shares;
};

struct ct_explainer {
    struct ct_findings *findings;
    struct ct_hash_table threads; /* by tid and pid */
    struct ct_hash_table loops;   /* by span, and tid and pid */
    struct waiting_miss *misses;
    size_t miss_count, miss_capacity;
    struct ct_shares shares; /* of the tick at hand */
};

struct ct_explainer *ct_explainer_new(struct ct_findings *findings)
{
    struct ct_explainer *explainer = ct_xalloc(sizeof *explainer);

    explainer->findings = findings;
    return explainer;
}

static struct thread *thread_of(struct ct_explainer *explainer, int32_t pid, int32_t tid)
{
    return ct_allocated(ct_hash_table_get(&explainer->threads, (uint32_t)tid, (uint32_t)pid,
                                          sizeof(struct thread)));
}

static void remove_thread(struct ct_explainer *explainer, struct thread *thread)
{
    for (size_t list = 0; list < CT_LIST_COUNT; list++)
        ct_intervals_free(&thread->timeline.lists[list]);
    ct_intervals_free(&thread->ticks);
    ct_hash_table_remove(&explainer->threads, thread);
}

static void remove_oldest_loop(struct ct_explainer *explainer)
{
    struct loop *loop = ct_hash_table_oldest(&explainer->loops);

    ct_usual_free(&loop->usual);
    ct_hash_table_remove(&explainer->loops, loop);
}

void ct_explainer_free(struct ct_explainer *explainer)
{
    if (!explainer)
        return;
    while (explainer->threads.count)
        remove_thread(explainer, ct_hash_table_oldest(&explainer->threads));
    while (explainer->loops.count)
        remove_oldest_loop(explainer);
    while (explainer->miss_count)
        ct_shares_free(&explainer->misses[--explainer->miss_count].shares);
    ct_hash_table_free(&explainer->threads);
    ct_hash_table_free(&explainer->loops);
    ct_shares_free(&explainer->shares);
    ct_free(explainer->misses);
    ct_free(explainer);
}

void ct_explainer_add(struct ct_explainer *explainer, int32_t pid, int32_t tid,
                      enum ct_evidence_list list, const void *item, size_t size)
{
    ct_intervals_add(&thread_of(explainer, pid, tid)->timeline.lists[list], item, size);
}

static struct loop *loop_of(struct ct_explainer *explainer, const struct ct_tick_id *id)
{
    const uint64_t thread = (uint64_t)(uint32_t)id->pid << 32 | (uint32_t)id->tid;
    struct loop *loop = ct_hash_table_find(&explainer->loops, (uintptr_t)id->span, thread);

    if (loop)
        return loop;
    if (explainer->loops.count == LOOPS_MAX)
        remove_oldest_loop(explainer);
    return ct_allocated(
        ct_hash_table_add(&explainer->loops, (uintptr_t)id->span, thread, sizeof *loop));
}

static void explain_misses(struct ct_explainer *explainer)
{
    for (size_t i = 0; i < explainer->miss_count; i++) {
        struct waiting_miss *waiting = &explainer->misses[i];
        const struct ct_miss miss = ct_usual_explain(&loop_of(explainer, &waiting->tick.id)->usual,
                                                     &waiting->tick, &waiting->shares);

        ct_findings_add_miss(explainer->findings, &miss);
        ct_shares_free(&waiting->shares);
    }
    explainer->miss_count = 0;
}

/* The span that the holder of a lock was in, half way through the wait; or NULL. */
static const char *span_of_holder(const struct ct_explainer *explainer, int32_t pid,
                                  const struct ct_call_item *wait)
{
    const struct thread *holder =
        ct_hash_table_find(&explainer->threads, (uint32_t)wait->call.holder.tid, (uint32_t)pid);
    const struct ct_intervals *spans = holder ? &holder->timeline.lists[CT_LIST_SPANS] : NULL;
    const uint64_t middle = wait->when.from + (wait->when.to - wait->when.from) / 2;
    const struct ct_span_item *span =
        spans ? ct_intervals_at(spans, ct_intervals_after(spans, middle)) : NULL;

    return span && span->when.from <= middle ? ct_intern(span->name) : NULL;
}

static void visit_calls(struct ct_explainer *explainer, const struct ct_intervals *calls,
                        const struct ct_tick *tick)
{
    struct ct_call_item *item;

    for (size_t i = ct_intervals_after(calls, tick->when.from);
         (item = ct_intervals_at(calls, i)) && item->when.from < tick->when.to; i++) {
        struct ct_tick_id id = tick->id;

        if (item->call.cause == CT_CAUSE_LOCK && item->call.holder.tid)
            item->call.holder.span = span_of_holder(explainer, id.pid, item);
        if (!tick->has_deadline || item->when.from < id.begin || item->is_counted)
            continue;
        item->is_counted = true;
        id.begin = item->when.from;
        ct_findings_add_hazard(explainer->findings, &id, &item->call,
                               item->when.to - item->when.from);
    }
}

static void take_oldest_tick(struct ct_explainer *explainer, struct thread *thread)
{
    const struct ct_tick *tick = ct_intervals_at(&thread->ticks, 0);

    visit_calls(explainer, &thread->timeline.lists[CT_LIST_CALLS], tick);
    ct_shares_divide(&explainer->shares, &thread->timeline, tick);
    if (tick->is_miss) {
        CT_XRESERVE(explainer->misses, explainer->miss_capacity, explainer->miss_count + 1);
        explainer->misses[explainer->miss_count++] =
            (struct waiting_miss){*tick, explainer->shares};
        explainer->shares = (struct ct_shares){0};
    } else if (!tick->is_unfinished && tick->has_deadline) {
        ct_usual_add(&loop_of(explainer, &tick->id)->usual, &explainer->shares);
    }
    ct_intervals_drop(&thread->ticks, 1);
    if (explainer->miss_count == WAITING_MISSES_MAX)
        explain_misses(explainer);
}

static void count_tick(struct ct_findings *findings, struct loop *loop, const struct ct_tick *tick)
{
    const unsigned wrappers = tick->watched & CT_WATCH_BY_WRAPPERS;

    if (!loop->totals || loop->totals->thread != tick->id.thread)
        loop->totals = ct_findings_loop(findings, ct_intern(tick->id.span), tick->id.thread);
    if (!loop->totals->has_deadline && (tick->has_deadline || tick->is_miss)) {
        loop->totals->has_deadline = true;
        findings->ticks += loop->totals->ticks;
    }
    loop->totals->ticks++;
    findings->ticks += loop->totals->has_deadline;
    if (tick->has_deadline) {
        findings->unwatched_ticks += !wrappers;
        findings->wrappers &= wrappers ? wrappers : CT_WATCH_BY_WRAPPERS;
    }
}

void ct_explainer_add_tick(struct ct_explainer *explainer, struct ct_tick tick)
{
    struct thread *thread = thread_of(explainer, tick.id.pid, tick.id.tid);
    struct loop *loop = loop_of(explainer, &tick.id);

    /* A span may be nested in one of its own name, which then ends after it has begun. */
    tick.previous_end = loop->last_end <= tick.id.begin ? loop->last_end : 0;
    loop->last_end = tick.when.to;
    count_tick(explainer->findings, loop, &tick);
    ct_intervals_add(&thread->ticks, &tick, sizeof tick);
    if (thread->ticks.count == WAITING_TICKS_MAX)
        take_oldest_tick(explainer, thread);
}

static void take_ticks(struct ct_explainer *explainer, struct thread *thread, uint64_t until)
{
    for (const struct ct_tick *tick;
         (tick = ct_intervals_at(&thread->ticks, 0)) && tick->when.to <= until;)
        take_oldest_tick(explainer, thread);
}

/* Returns whether anything is left. */
static bool forget_past(struct thread *thread, uint64_t before)
{
    size_t left = thread->ticks.count;

    for (size_t i = 0; i < thread->ticks.count; i++) {
        const struct ct_tick *tick = ct_intervals_at(&thread->ticks, i);

        before = CT_MIN(before, CT_MAX(tick->when.from, tick->previous_end));
    }
    for (struct ct_intervals *list = thread->timeline.lists;
         list < thread->timeline.lists + CT_LIST_COUNT; list++) {
        ct_intervals_drop(list, ct_intervals_after(list, before));
        left += list->count;
    }
    return left;
}

void ct_explainer_advance(struct ct_explainer *explainer, uint64_t time, uint64_t needed_from)
{
    struct ct_hash_table *threads = &explainer->threads;

    for (struct thread *thread = ct_hash_table_oldest(threads); thread;
         thread = ct_hash_table_newer(threads, thread))
        take_ticks(explainer, thread, time - CT_MIN(time, SETTLED_AFTER));
    for (struct thread *thread = ct_hash_table_oldest(threads), *next; thread; thread = next) {
        next = ct_hash_table_newer(threads, thread);
        if (!forget_past(thread, CT_MIN(needed_from, time - CT_MIN(time, PAST_KEPT))))
            remove_thread(explainer, thread);
    }
}

void ct_explainer_finish(struct ct_explainer *explainer)
{
    ct_explainer_advance(explainer, CT_NEVER, CT_NEVER);
    explain_misses(explainer);
    ct_findings_sort(explainer->findings);
}
