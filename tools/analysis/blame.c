/* Where the time of a span that stands out went: to which inner spans, and to the scheduler. */
#include <stdlib.h>
#include <string.h>

#include "analysis/follower.h"
#include "base/alloc.h"

#define PARTS_LEAST 240 /* in a track's log, so that it is seldom condensed */
#define PARTS_KEPT 32   /* for each open span, when it is */
#define GAPS_MAX 4096

static int by_time(const void *left, const void *right)
{
    const struct ct_part *a = left, *b = right;

    if (a->time != b->time)
        return a->time < b->time ? 1 : -1;
    return a->series->number < b->series->number ? -1 : 1;
}

/* Adds up the parts in [from, to) by name, and puts the largest at `out`. Returns their end. */
static size_t condense(struct ct_part *parts, size_t out, size_t from, size_t to)
{
    size_t end = out;

    for (size_t i = from; i < to; i++) {
        struct ct_part part = parts[i];
        size_t *known = &part.series->span.part;

        if (*known >= out && *known < end && parts[*known].series == part.series) {
            parts[*known].time += part.time;
            parts[*known].count += part.count;
        } else {
            parts[ *known = end++] = part;
        }
    }
    if (end - out <= PARTS_KEPT)
        return end;
    qsort(parts + out, end - out, sizeof *parts, by_time);
    return out + PARTS_KEPT;
}

bool ct_parts_make_room(struct ct_analysis_track *track)
{
    size_t end = 0;

    for (size_t depth = 0; depth < track->depth; depth++) {
        size_t from = track->open[depth].first_part;
        size_t to =
            depth + 1 < track->depth ? track->open[depth + 1].first_part : track->part_count;

        track->open[depth].first_part = (uint32_t)end;
        end = condense(track->parts, end, from, to);
    }
    track->part_count = end;
    return CT_RESERVE(track->parts, track->part_capacity, 2 * end + track->depth + PARTS_LEAST);
}

static void take_parts(struct ct_case *it, struct ct_analysis_track *track, size_t first)
{
    track->part_count = condense(track->parts, first, first, track->part_count);

    size_t count = track->part_count - first;

    it->part_count = CT_MIN(count, CT_CASE_PARTS);
    if (count) {
        qsort(track->parts + first, count, sizeof *track->parts, by_time);
        memcpy(it->parts, track->parts + first, it->part_count * sizeof *it->parts);
    }
}

static void charge(struct ct_case *it, const struct ct_off_cpu_interval *gap)
{
    uint64_t from = CT_MAX(it->start, gap->start);
    uint64_t to = CT_MIN(it->start + it->duration, gap->end);

    if (from < to)
        *(gap->preempted ? &it->cause.preempted : &it->cause.blocked) += to - from;
}

static void stop_waiting(struct ct_case *it)
{
    if (it->waiting_link && (*it->waiting_link = it->next_waiting))
        it->next_waiting->waiting_link = it->waiting_link;
    it->waiting_link = NULL;
}

/* A thread's gaps may come before or after the spans that they interrupt. */
static void take_gaps(struct ct_case *it, struct ct_analysed_thread *place)
{
    for (size_t back = 1; back <= CT_MIN(place->gap_count, GAPS_MAX); back++) {
        const struct ct_off_cpu_interval *gap = &place->gaps[(place->gap_count - back) % GAPS_MAX];

        if (gap->end <= it->start)
            break;
        charge(it, gap);
    }
    if ((it->next_waiting = place->waiting))
        it->next_waiting->waiting_link = &it->next_waiting;
    it->waiting_link = &place->waiting;
    place->waiting = it;
}

bool ct_off_cpu_add(struct ct_analysed_thread *place, struct ct_off_cpu_interval gap)
{
    for (struct ct_case *it = place->waiting; it; it = it->next_waiting) {
        charge(it, &gap);
        if (gap.end >= it->start + it->duration)
            stop_waiting(it);
    }
    if (!CT_RESERVE(place->gaps, place->gap_capacity, CT_MIN(place->gap_count + 1, GAPS_MAX)))
        return false;
    place->gaps[place->gap_count++ % GAPS_MAX] = gap;
    return true;
}

/* A case to fill in: the list's last if it is full, or else a new one. */
static struct ct_case *spare_case(struct ct_case **list, size_t limit)
{
    for (; *list && limit > 1; limit--)
        list = &(*list)->shorter;

    struct ct_case *last = *list;

    if (!last)
        return ct_alloc(sizeof *last);
    *list = NULL;
    stop_waiting(last);
    return last;
}

bool ct_case_keep(struct ct_case **list, size_t limit, struct ct_analysis_track *track,
                  uint64_t end, bool cut)
{
    const struct ct_open_span *span = &track->open[track->depth];
    struct ct_case *it = spare_case(list, limit);

    if (!it)
        return false;
    *it = (struct ct_case){
        .start = span->start,
        .duration = end - span->start,
        .self = end - span->start - span->inner,
        .budget = span->flags & CT_BUDGET ? span->budget : 0,
        .has_budget = span->flags & CT_BUDGET,
        .place = track->place,
        .cut = cut,
    };
    take_parts(it, track, span->first_part);
    if (span->flags & CT_KNOWN_CAUSE)
        it->cause = span->cause;
    else
        take_gaps(it, track->place);
    while (*list && (*list)->duration >= it->duration)
        list = &(*list)->shorter;
    it->shorter = *list;
    *list = it;
    return true;
}
