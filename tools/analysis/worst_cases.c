/* Where the time of a span that stands out went: to which inner spans, and to the scheduler. */
#include <stdlib.h>
#include <string.h>

#include "analysis/tracks.h"
#include "base/alloc.h"

#define PARTS_LEAST 240 /* in a track's log, so that it is seldom condensed */
#define PARTS_KEPT 32   /* for each open span, when it is */
#define OFF_CPU_MAX 4096

static int by_time(const void *left, const void *right)
{
    const struct ct_inner_time *a = left, *b = right;

    if (a->time != b->time)
        return a->time < b->time ? 1 : -1;
    return a->series->number < b->series->number ? -1 : 1;
}

/* Adds up the parts in [from, to) by name, and puts the largest at `out`. Returns their end. */
static size_t condense(struct ct_inner_time *inner, size_t out, size_t from, size_t to)
{
    size_t end = out;

    for (size_t i = from; i < to; i++) {
        struct ct_inner_time part = inner[i];
        size_t *known = &part.series->span.part;

        if (*known >= out && *known < end && inner[*known].series == part.series) {
            inner[*known].time += part.time;
            inner[*known].count += part.count;
        } else {
            inner[ *known = end++] = part;
        }
    }
    if (end - out <= PARTS_KEPT)
        return end;
    qsort(inner + out, end - out, sizeof *inner, by_time);
    return out + PARTS_KEPT;
}

bool ct_inner_log_make_room(struct ct_analysis_track *track)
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
    return CT_RESERVE(track->inner, track->inner_capacity, 2 * end + track->depth + PARTS_LEAST);
}

static void take_parts(struct ct_worst_case *worst, struct ct_analysis_track *track, size_t first)
{
    track->inner_count = condense(track->inner, first, first, track->inner_count);

    size_t count = track->inner_count - first;

    worst->inner_count = CT_MIN(count, CT_CASE_INNER_MAX);
    if (count) {
        qsort(track->inner + first, count, sizeof *track->inner, by_time);
        memcpy(worst->inner, track->inner + first, worst->inner_count * sizeof *worst->inner);
    }
}

static void charge(struct ct_worst_case *worst, const struct ct_off_cpu_interval *interval)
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

/* A thread's gaps may come before or after the spans that they interrupt. */
static void take_gaps(struct ct_worst_case *worst, struct ct_analysed_thread *thread)
{
    for (size_t back = 1; back <= CT_MIN(thread->off_cpu_count, OFF_CPU_MAX); back++) {
        const struct ct_off_cpu_interval *interval =
            &thread->off_cpu[(thread->off_cpu_count - back) % OFF_CPU_MAX];

        if (interval->end <= worst->start)
            break;
        charge(worst, interval);
    }
    if ((worst->next_waiting = thread->waiting))
        worst->next_waiting->waiting_link = &worst->next_waiting;
    worst->waiting_link = &thread->waiting;
    thread->waiting = worst;
}

bool ct_off_cpu_add(struct ct_analysed_thread *thread, struct ct_off_cpu_interval interval)
{
    for (struct ct_worst_case *worst = thread->waiting; worst; worst = worst->next_waiting) {
        charge(worst, &interval);
        if (interval.end >= worst->start + worst->duration)
            stop_waiting(worst);
    }
    if (!CT_RESERVE(thread->off_cpu, thread->off_cpu_capacity,
                    CT_MIN(thread->off_cpu_count + 1, OFF_CPU_MAX)))
        return false;
    thread->off_cpu[thread->off_cpu_count++ % OFF_CPU_MAX] = interval;
    return true;
}

/* A case to fill in: the list's last if it is full, or else a new one. */
static struct ct_worst_case *spare_case(struct ct_worst_case **list, size_t limit)
{
    for (; *list && limit > 1; limit--)
        list = &(*list)->shorter;

    struct ct_worst_case *last = *list;

    if (!last)
        return ct_alloc(sizeof *last);
    *list = NULL;
    stop_waiting(last);
    return last;
}

bool ct_worst_case_add(struct ct_worst_case **list, size_t limit, struct ct_analysis_track *track,
                       uint64_t end, bool cut)
{
    const struct ct_open_span *span = &track->open[track->depth];
    struct ct_worst_case *worst = spare_case(list, limit);

    if (!worst)
        return false;
    *worst = (struct ct_worst_case){
        .start = span->start,
        .duration = end - span->start,
        .self = end - span->start - span->child_time,
        .budget = span->flags & CT_BUDGET ? span->budget : 0,
        .has_budget = span->flags & CT_BUDGET,
        .thread = track->thread,
        .cut = cut,
    };
    take_parts(worst, track, span->first_inner);
    if (span->flags & CT_HAS_SCHED_STATS)
        worst->sched = span->sched;
    else
        take_gaps(worst, track->thread);
    while (*list && (*list)->duration >= worst->duration)
        list = &(*list)->shorter;
    worst->shorter = *list;
    *list = worst;
    return true;
}
