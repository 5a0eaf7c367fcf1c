#include "analysis/worst_cases.h"

#include <stdlib.h>
#include <string.h>

#include "cli/xalloc.h"

#define INNER_SPARE 240  /* free entries in a track's log, so that it is seldom condensed */
#define INNER_KEPT 32    /* entries that each open span keeps when the log is condensed */
#define OFF_CPU_MAX 4096 /* intervals in a thread's ring buffer */

static int by_falling_time(const void *left, const void *right)
{
    const struct ct_inner_time *a = left, *b = right;

    if (a->time != b->time)
        return a->time < b->time ? 1 : -1;
    return a->series->number < b->series->number ? -1 : 1;
}

/* Sums log[from, to) by series, and writes the largest sums from log[out] on. Returns their end. */
static size_t condense(struct ct_inner_time *log, size_t out, size_t from, size_t to)
{
    size_t end = out;

    for (size_t i = from; i < to; i++) {
        struct ct_inner_time entry = log[i];
        size_t *sum = &entry.series->span.inner_index; /* may be left over from an earlier call */

        if (*sum >= out && *sum < end && log[*sum].series == entry.series) {
            log[*sum].time += entry.time;
            log[*sum].count += entry.count;
        } else {
            *sum = end;
            log[end++] = entry;
        }
    }
    if (end - out <= INNER_KEPT)
        return end;
    qsort(log + out, end - out, sizeof *log, by_falling_time);
    return out + INNER_KEPT;
}

void ct_inner_log_make_room(struct ct_analysis_track *track)
{
    size_t end = 0;

    for (size_t depth = 0; depth < track->depth; depth++) {
        size_t from = track->open[depth].first_inner;
        size_t to =
            depth + 1 < track->depth ? track->open[depth + 1].first_inner : track->inner_count;

        track->open[depth].first_inner = (uint32_t)end;
        end = condense(track->inner, end, from, to);
    }
    track->inner_count = end;
    CT_XRESERVE(track->inner, track->inner_capacity, 2 * end + track->depth + INNER_SPARE);
}

static void copy_inner_times(struct ct_worst_case *worst, struct ct_analysis_track *track,
                             size_t first)
{
    track->inner_count = condense(track->inner, first, first, track->inner_count);

    size_t count = track->inner_count - first;

    worst->inner_count = CT_MIN(count, CT_CASE_INNER_MAX);
    if (count) {
        qsort(track->inner + first, count, sizeof *track->inner, by_falling_time);
        memcpy(worst->inner, track->inner + first, worst->inner_count * sizeof *worst->inner);
    }
}

static void charge_overlap(struct ct_worst_case *worst, const struct ct_off_cpu_interval *interval)
{
    uint64_t from = CT_MAX(worst->start, interval->start);
    uint64_t to = CT_MIN(worst->start + worst->duration, interval->end);

    if (from < to)
        *(interval->preempted ? &worst->sched.preempted : &worst->sched.blocked) += to - from;
}

static void stop_waiting(struct ct_worst_case *worst)
{
    if (worst->waiting_link && (*worst->waiting_link = worst->next_waiting))
        worst->next_waiting->waiting_link = worst->waiting_link;
    worst->waiting_link = NULL;
}

/*
 * An interval off the CPU may come before or after the span that it interrupts. So this charges
 * those that have come, and puts the case in the thread's `waiting` list for the others.
 */
void ct_worst_case_charge_off_cpu(struct ct_worst_case *worst, struct ct_analysed_thread *thread)
{
    for (size_t back = 1; back <= CT_MIN(thread->off_cpu_count, OFF_CPU_MAX); back++) {
        const struct ct_off_cpu_interval *interval =
            &thread->off_cpu[(thread->off_cpu_count - back) % OFF_CPU_MAX];

        if (interval->end <= worst->start)
            break;
        charge_overlap(worst, interval);
    }
    if ((worst->next_waiting = thread->waiting))
        worst->next_waiting->waiting_link = &worst->next_waiting;
    worst->waiting_link = &thread->waiting;
    thread->waiting = worst;
}

void ct_off_cpu_add(struct ct_analysed_thread *thread, struct ct_off_cpu_interval interval)
{
    for (struct ct_worst_case *worst = thread->waiting; worst; worst = worst->next_waiting) {
        charge_overlap(worst, &interval);
        if (interval.end >= worst->start + worst->duration)
            stop_waiting(worst);
    }
    CT_XRESERVE(thread->off_cpu, thread->off_cpu_capacity,
                CT_MIN(thread->off_cpu_count + 1, OFF_CPU_MAX));
    thread->off_cpu[thread->off_cpu_count++ % OFF_CPU_MAX] = interval;
}

/* Unlinks and returns the last case of a full list. For any other list, allocates a case. */
static struct ct_worst_case *reuse_or_allocate(struct ct_worst_case **list, size_t limit)
{
    for (; *list && limit > 1; limit--)
        list = &(*list)->shorter;

    struct ct_worst_case *last = *list;

    if (!last)
        return ct_xalloc(sizeof *last);
    *list = NULL;
    stop_waiting(last);
    ct_free(last->hops);
    return last;
}

static struct ct_worst_case *insert(struct ct_worst_case **list, size_t limit,
                                    struct ct_worst_case added)
{
    struct ct_worst_case *worst = reuse_or_allocate(list, limit);

    *worst = added;
    while (*list && (*list)->duration >= worst->duration)
        list = &(*list)->shorter;
    worst->shorter = *list;
    return *list = worst;
}

struct ct_worst_case *ct_worst_list_add(const struct ct_analysis *analysis,
                                        struct ct_series *series, struct ct_worst_case added)
{
    size_t limit = analysis->options.extra_cases + 1;
    struct ct_worst_case *result = insert(&series->worst.longest, limit, added);

    for (const struct ct_worst_case *worst = series->worst.longest; worst; worst = worst->shorter)
        if (--limit == 0)
            series->worst.threshold = worst->duration + 1;
    return result;
}

static struct ct_worst_case case_of_span(struct ct_analysis_track *track,
                                         const struct ct_open_span *span,
                                         const struct ct_event *end)
{
    struct ct_worst_case worst = {
        .start = span->start,
        .duration = end->time - span->start,
        .self = end->time - span->start - span->child_time,
        .budget = span->flags & CT_BUDGET ? span->budget : 0,
        .wake = span->flags & CT_BUDGET ? span->wake : 0,
        .never_began = span->flags & CT_NEVER_BEGAN,
        .has_budget = span->flags & CT_BUDGET,
        .thread = track->thread,
        .cut = ct_span_is_cut(span, end),
    };

    copy_inner_times(&worst, track, span->first_inner);
    return worst;
}

static void add_sched_stats(struct ct_worst_case *worst, const struct ct_analysis_track *track,
                            const struct ct_open_span *span)
{
    if (span->flags & CT_HAS_SCHED_STATS)
        worst->sched = span->sched;
    else
        ct_worst_case_charge_off_cpu(worst, track->thread);
}

void ct_worst_case_replace(struct ct_worst_case **kept, struct ct_analysis_track *track,
                           const struct ct_open_span *span, const struct ct_event *end)
{
    add_sched_stats(insert(kept, 1, case_of_span(track, span, end)), track, span);
}

void ct_worst_list_add_span(const struct ct_analysis *analysis, struct ct_analysis_track *track,
                            const struct ct_open_span *span, const struct ct_event *end)
{
    add_sched_stats(ct_worst_list_add(analysis, span->series, case_of_span(track, span, end)),
                    track, span);
}

/* Inserts into a sorted array, unless the same span is in it already. Returns the new count. */
static size_t insert_case(const struct ct_worst_case **cases, size_t count, size_t limit,
                          const struct ct_worst_case *worst)
{
    size_t at = count;

    for (size_t i = 0; i < count; i++)
        if (cases[i]->start == worst->start && cases[i]->thread == worst->thread && !worst->hops)
            return count;
    for (; at > 0 && worst->duration > cases[at - 1]->duration; at--)
        if (at < limit)
            cases[at] = cases[at - 1];
    if (at < limit)
        cases[at] = worst;
    return CT_MIN(count + 1, limit);
}

size_t ct_worst_cases_of(const struct ct_series *series, const struct ct_worst_case **cases,
                         size_t limit)
{
    const bool is_span = series->type == CT_SERIES_SPAN;
    const struct ct_worst_case *cut = is_span ? series->span.longest_cut : NULL;
    size_t count = 0;
    const struct ct_worst_case *miss = is_span ? series->span.worst_miss : NULL;

    /* A miss that started late may be short, and must not be crowded out by longer spans. */
    const size_t pinned = miss && miss->wake > 0 && limit > 0;

    cases[0] = miss;
    for (const struct ct_worst_case *worst = series->worst.longest; worst; worst = worst->shorter)
        if (!pinned || worst->start != miss->start)
            count = insert_case(cases + pinned, count, limit - pinned, worst);
    if (pinned)
        return count + 1;
    if (miss)
        count = insert_case(cases, count, limit, miss);
    if (cut && cut->duration > series->values.max)
        count = insert_case(cases, count, limit, cut);
    return count;
}
