#include "analysis/deadlines.h"

#include <string.h>

#include "analysis/evidence.h"
#include "analysis/loops.h"
#include "analysis/worst_cases.h"

static void set_budget(struct ct_open_span *span, uint64_t budget)
{
    span->flags |= CT_BUDGET;
    span->budget = budget;
    span->wake = 0;
    span->runnable = 0;
    span->preemptor = (struct ct_preemptor){0};
}

void ct_deadline_begin(struct ct_analysis *analysis, struct ct_analysis_track *track,
                       const struct ct_event *begin)
{
    struct ct_open_span *span = CT_SPAN_TOP(*track);

    set_budget(span, begin->value.id);
    if (ct_site_role(analysis, begin->site) == CT_ROLE_LOOP)
        span->flags |= CT_HAS_NO_MARKER;
    if (analysis->options.findings)
        ct_evidence_start(analysis);
}

static enum ct_miss_cause cause_of_miss(const struct ct_open_span *span, uint64_t elapsed)
{
    const uint64_t excess = elapsed - CT_MIN(span->budget, elapsed);

    if (span->wake > 0 && (uint64_t)span->wake >= CT_MAX(excess, elapsed / 2))
        return CT_MISS_WOKE_LATE;
    if (!(span->flags & CT_HAS_SCHED_STATS))
        return CT_MISS_UNKNOWN;
    if (span->sched.preempted + span->sched.blocked < excess || span->budget == 0)
        return CT_MISS_RUNNING;
    return span->sched.preempted >= span->sched.blocked ? CT_MISS_PREEMPTED : CT_MISS_BLOCKED;
}

void ct_deadline_end(struct ct_analysis *analysis, struct ct_analysis_track *track,
                     const struct ct_open_span *span, const struct ct_event *end)
{
    struct ct_span_stats *stats = &span->series->span;

    stats->budgeted++;
    if (span->budget != CT_NO_DEADLINE || stats->budgeted == 1)
        stats->budget = span->budget;
    if (analysis->explainer)
        ct_evidence_add_tick(analysis, track, span, end);
    if (CT_LIKELY(!ct_span_is_miss(span, end)))
        return;

    const uint64_t elapsed = ct_span_elapsed(span, end);

    stats->misses++;
    stats->misses_by[cause_of_miss(span, elapsed)]++;
    if (!stats->worst_miss || elapsed - span->budget > ct_time_over_budget(stats->worst_miss))
        ct_worst_case_replace(&stats->worst_miss, track, span, end);
}

void ct_deadline_count_missing(struct ct_analysis *analysis, struct ct_analysis_track *track,
                               uint64_t time)
{
    struct ct_open_span missing = track->missing;
    const struct ct_event end =
        ct_cut_end((uint32_t)(track - analysis->tracks), CT_MAX(time, missing.start));

    if (!missing.flags)
        return;
    track->missing.flags = 0;
    missing.wake += (int64_t)(end.time - missing.start);
    missing.start = end.time;
    missing.first_inner = (uint32_t)track->inner_count;
    ct_deadline_end(analysis, track, &missing, &end);
}

/* A tick that had not started may come after all, and is then counted as itself. */
static void settle_missing(struct ct_analysis *analysis, struct ct_analysis_track *track,
                           const struct ct_open_span *span)
{
    if (!track->missing.flags || track->missing.series != span->series)
        return;
    if (ct_span_is_miss(span, &(struct ct_event){.time = span->start}))
        track->missing.flags = 0;
    else
        ct_deadline_count_missing(analysis, track, span->start - 1);
}

void ct_deadline_set_wake(struct ct_analysis *analysis, struct ct_analysis_track *track,
                          const struct ct_event *event)
{
    struct ct_open_span *span = CT_SPAN_TOP(*track);

    if (!(span->flags & CT_BUDGET) || (event->flags & (CT_TEXT | CT_REAL | CT_UNSIGNED)))
        return;
    ct_evidence_start(analysis);
    span->wake = CT_MIN(CT_MAX(event->value.integer, -CT_WAKE_MAX), CT_WAKE_MAX);
    settle_missing(analysis, track, span);
    ct_loop_add_wake(analysis, track, event);
}

static void note_missing(struct ct_analysis *analysis, struct ct_analysis_track *track,
                         const struct ct_event *event)
{
    const struct ct_overrun *overrun = event->value.payload;

    ct_deadline_count_missing(analysis, track, event->time);
    ct_evidence_start(analysis);
    track->missing = (struct ct_open_span){
        ct_series_of_site(&analysis->series[CT_SERIES_SPAN], event->site, track->scope,
                          track->thread),
        event->time, .budget = overrun->budget, .flags = CT_BUDGET | CT_NEVER_BEGAN,
        .wake = (int64_t)CT_MIN(overrun->elapsed, (uint64_t)CT_WAKE_MAX)};
}

/* The miss itself is counted at the span's end. This gives the span what its begin lacked. */
void ct_deadline_overrun(struct ct_analysis *analysis, struct ct_analysis_track *track,
                         const struct ct_event *event)
{
    const struct ct_overrun *overrun = event->value.payload;
    const char *name = ct_site(event->site)->name;
    size_t depth = track->depth;

    if (overrun->flags & CT_NOT_STARTED) {
        note_missing(analysis, track, event);
        return;
    }
    while (depth && strcmp(track->open[depth - 1].series->name, name) != 0)
        depth--;
    if (depth == 0)
        return;

    struct ct_open_span *span = &track->open[depth - 1];

    if (!(span->flags & CT_BUDGET))
        set_budget(span, overrun->budget);
    else if (span->budget == CT_NO_DEADLINE)
        span->budget = overrun->budget;
    if ((span->flags & CT_CUT) && overrun->elapsed > event->time - span->start)
        span->wake =
            (int64_t)CT_MIN(overrun->elapsed - (event->time - span->start), (uint64_t)CT_WAKE_MAX);
    span->flags |= CT_HAS_OVERRUN;
    if ((overrun->flags & (CT_HAS_CAUSE | CT_STILL_OPEN)) == CT_HAS_CAUSE) {
        span->flags |= CT_HAS_SCHED_STATS;
        span->sched =
            (struct ct_sched_stats){overrun->preempted, overrun->blocked, overrun->page_faults};
    }
}
