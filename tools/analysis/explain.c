#include "analysis/explain.h"

#include <stdlib.h>

#include "causes/words.h"

#define CONTRIBUTORS_SHOWN 3
#define NEGLIGIBLE 20 /* a time below 1/20 of a span does not explain it */

struct ct_sentence ct_explain_process(const struct ct_analysed_thread *thread)
{
    return ct_sentence_of("%s %d", *thread->process_name ? thread->process_name : "process",
                          thread->pid);
}

struct ct_sentence ct_explain_thread(const struct ct_analysis *analysis,
                                     const struct ct_analysed_thread *thread)
{
    struct ct_sentence out = *thread->name ? ct_sentence_of("%s", thread->name)
                                           : ct_sentence_of("thread %d", thread->tid);

    if (analysis->several_processes)
        ct_sentence_add(&out, " (%s)", ct_explain_process(thread).text);
    return out;
}

struct ct_sentence ct_explain_owner(const struct ct_analysis *analysis,
                                    const struct ct_series *series)
{
    if (series->type == CT_SERIES_LOOP || series->type == CT_SERIES_WAKE)
        return ct_explain_thread(analysis, series->thread);
    if (series->type == CT_SERIES_COUNTER && analysis->several_processes)
        return ct_explain_process(series->thread);
    return (struct ct_sentence){0};
}

struct ct_sentence ct_explain_subject(const struct ct_series *series)
{
    return ct_sentence_of("%s%.*s",
                          series->type == CT_SERIES_LOOP   ? "a period of "
                          : series->type == CT_SERIES_FLOW ? "the flow "
                                                           : "",
                          CT_SHORT_NAME(series->name));
}

struct ct_sentence ct_explain_case(const struct ct_analysis *analysis,
                                   const struct ct_worst_case *worst)
{
    if (worst->never_began)
        return ct_sentence_of("had not begun %s after its release, at %s on %s",
                              ct_format_duration((uint64_t)worst->wake).text,
                              ct_format_time(worst->start, analysis->origin).text,
                              ct_explain_thread(analysis, worst->thread).text);
    return ct_sentence_of("took %s%s at %s on %s", worst->cut ? "at least " : "",
                          ct_format_duration(worst->duration).text,
                          ct_format_time(worst->start, analysis->origin).text,
                          ct_explain_thread(analysis, worst->thread).text);
}

struct ct_sentence ct_explain_case_and_excess(const struct ct_analysis *analysis,
                                              const struct ct_series *span,
                                              const struct ct_worst_case *worst)
{
    struct ct_sentence out = ct_explain_case(analysis, worst);
    uint64_t median = ct_histogram_percentile(&span->values, 50);
    double ratio = median ? (double)worst->duration / (double)median : 0;
    bool unusual = ratio >= 1.1;

    if (unusual)
        ct_sentence_add(&out, ", %.*f times its median", ratio < 100 ? 1 : 0, ratio);
    if (ct_time_over_budget(worst))
        ct_sentence_add(&out, "%s%s over its budget", unusual ? " and " : ", ",
                        ct_format_duration(ct_time_over_budget(worst)).text);
    return out;
}

/* A share of a worst case's duration: the self time of inner spans of one name, or its own. */
struct contributor {
    struct ct_inner_time share;
    bool is_own;
    uint64_t usual;  /* what as many spans of that name take elsewhere; 0 if there are none */
    uint64_t excess; /* the time beyond `usual`; 0 if that is negligible */
};

static int by_falling_excess(const void *left, const void *right)
{
    const struct contributor *a = left, *b = right;

    if (a->excess != b->excess)
        return a->excess < b->excess ? 1 : -1;
    return (a->share.time < b->share.time) - (a->share.time > b->share.time);
}

/*
 * The median is best, because other bad cases do not sway it. But it is a median of durations, so
 * it serves only for spans that are nearly all self time. For others, take the mean of the self
 * times outside this case. Spans inside a cut case are not subtracted, as they may be cut too.
 */
static uint64_t usual_time(const struct ct_inner_time *share, bool cut)
{
    const struct ct_series *series = share->series;
    uint64_t others = series->values.count - (cut ? 0 : CT_MIN(share->count, series->values.count));
    uint64_t self = series->span.self - (cut ? 0 : CT_MIN(share->time, series->span.self));

    if (series->values.total - series->span.self <= series->values.total / NEGLIGIBLE &&
        others > share->count)
        return ct_histogram_percentile(&series->values, 50) * share->count;
    return others ? (uint64_t)((ct_u128)self * share->count / others) : 0;
}

static struct contributor contributor_of(struct ct_inner_time share, const struct ct_series *span,
                                         const struct ct_worst_case *worst)
{
    /* An inner span that most outer spans lack has no usual time: all of its time is excess. */
    bool rare = share.series->values.count < span->values.count / 2;
    uint64_t usual = rare ? 0 : usual_time(&share, worst->cut);
    uint64_t excess = share.time - CT_MIN(usual, share.time);

    return (struct contributor){share, false, usual,
                                excess > worst->duration / NEGLIGIBLE ? excess : 0};
}

static void add_usual(struct ct_sentence *out, uint64_t usual, uint64_t excess)
{
    if (usual && excess > usual / 4)
        ct_sentence_add(out, " (usually %s)", ct_format_duration(usual).text);
}

static void add_contributor(struct ct_sentence *out, const struct contributor *contributor)
{
    const struct ct_inner_time *share = &contributor->share;

    ct_sentence_add(out, "%s in ", ct_format_duration(share->time).text);
    if (share->count > 1)
        ct_sentence_add(out, "%s x ", ct_format_count(share->count).text);
    ct_sentence_add(out, "%.*s%s", CT_SHORT_NAME(share->series->name),
                    contributor->is_own ? " itself" : "");
    add_usual(out, contributor->usual, contributor->excess);
}

/* Sorted by excess and not by size, because an inner span that is always slow explains nothing. */
static void add_contributors(struct ct_sentence *out, const struct ct_series *span,
                             const struct ct_worst_case *worst)
{
    struct contributor all[CT_CASE_INNER_MAX + 1] = {contributor_of(
        (struct ct_inner_time){(struct ct_series *)span, worst->self, 1}, span, worst)};
    size_t shown = 0;

    all[0].is_own = true;
    for (size_t i = 0; i < worst->inner_count; i++)
        all[i + 1] = contributor_of(worst->inner[i], span, worst);
    qsort(all, worst->inner_count + 1, sizeof *all, by_falling_excess);
    for (size_t i = 0; i <= worst->inner_count && shown < CONTRIBUTORS_SHOWN; i++) {
        if (shown && all[i].share.time < worst->duration / NEGLIGIBLE)
            continue;
        ct_sentence_add(out, "%s", shown++ ? ", " : "");
        add_contributor(out, &all[i]);
    }
}

static struct ct_sentence reason_of_span(const struct ct_series *span,
                                         const struct ct_worst_case *worst)
{
    const struct ct_sched_stats *sched = &worst->sched;
    uint64_t excess = ct_time_over_budget(worst);
    /* Even a short time off the CPU matters if it makes up half of a miss. */
    uint64_t negligible = CT_MIN(worst->duration / NEGLIGIBLE, excess ? excess / 2 : UINT64_MAX);
    struct ct_sentence out = {0};

    if (worst->never_began)
        return ct_sentence_of("the loop stopped");
    if (excess && worst->wake > (int64_t)(excess / 4))
        ct_sentence_add(&out, "began %s after its release",
                        ct_format_duration((uint64_t)worst->wake).text);
    if (sched->preempted > negligible)
        ct_sentence_add(&out, "%spreempted for %s", out.length ? ", " : "",
                        ct_format_duration(sched->preempted).text);
    if (sched->blocked > negligible)
        ct_sentence_add(&out, "%sblocked for %s", out.length ? ", " : "",
                        ct_format_duration(sched->blocked).text);
    if (sched->page_faults)
        ct_sentence_add(&out, "%s%s page fault%s", out.length ? ", " : "",
                        CT_COUNTED(sched->page_faults));
    ct_sentence_add(&out, "%s", out.length ? "; " : "");
    add_contributors(&out, span, worst);
    return out;
}

static void add_share(struct ct_sentence *out, uint64_t time, const char *what, uint64_t usual)
{
    ct_sentence_add(out, "%s %s", ct_format_duration(time).text, what);
    add_usual(out, usual, time - CT_MIN(usual, time));
}

static struct ct_sentence reason_of_period(const struct ct_series *loop,
                                           const struct ct_worst_case *worst)
{
    const uint64_t others = CT_MAX(loop->values.count - 1, 1);
    const uint64_t busy = loop->loop.busy - worst->self;
    const uint64_t idle = loop->values.total - worst->duration - busy;
    struct ct_sentence out = {0};

    if (worst->sched.preempted > worst->duration / NEGLIGIBLE)
        ct_sentence_add(&out, "preempted for %s; ",
                        ct_format_duration(worst->sched.preempted).text);
    if (worst->self) {
        add_share(&out, worst->self, "until its last span ended", busy / others);
        ct_sentence_add(&out, ", then ");
    }
    add_share(&out, worst->duration - worst->self, "until the next period", idle / others);
    return out;
}

static uint64_t usual_time_of(const struct ct_hop *hop)
{
    return hop->path ? ct_histogram_percentile(&hop->path->values, 50) : 0;
}

static uint64_t excess_of(const struct ct_hop *hop)
{
    return hop->duration - CT_MIN(usual_time_of(hop), hop->duration);
}

static void add_work(struct ct_sentence *out, const char **separator,
                     const struct ct_inner_time *work)
{
    if (!work->time)
        return;
    ct_sentence_add(out, "%s%s working", *separator, ct_format_duration(work->time).text);
    if (work->series)
        ct_sentence_add(out, " in %.*s", CT_SHORT_NAME(work->series->name));
    *separator = ", ";
}

struct ct_sentence ct_explain_hop(const struct ct_analysis *analysis, const struct ct_hop *hop)
{
    struct ct_sentence out =
        ct_sentence_of("%.*s" CT_PATH_ARROW "%.*s took %s", CT_SHORT_NAME(hop->from),
                       CT_SHORT_NAME(hop->to), ct_format_duration(hop->duration).text);
    const char *separator = ": ";

    add_usual(&out, usual_time_of(hop), excess_of(hop));
    add_work(&out, &separator, &hop->work[0]);
    if (ct_hop_waiting(hop)) {
        ct_sentence_add(&out, "%s%s waiting for %s", separator,
                        ct_format_duration(ct_hop_waiting(hop)).text,
                        ct_explain_thread(analysis, hop->receiver).text);
        separator = ", ";
    }
    add_work(&out, &separator, &hop->work[1]);
    return out;
}

/* The one that exceeds its usual time the most; if none does by much, the longest. */
static const struct ct_hop *worst_hop(const struct ct_worst_case *flow)
{
    const struct ct_hop *longest = flow->hops, *most_unusual = flow->hops;

    for (const struct ct_hop *hop = flow->hops; hop < flow->hops + flow->hop_count; hop++) {
        longest = hop->duration > longest->duration ? hop : longest;
        most_unusual = excess_of(hop) > excess_of(most_unusual) ? hop : most_unusual;
    }
    return excess_of(most_unusual) > flow->duration / NEGLIGIBLE ? most_unusual : longest;
}

struct ct_sentence ct_explain_reason(const struct ct_analysis *analysis,
                                     const struct ct_series *series,
                                     const struct ct_worst_case *worst)
{
    if (worst->hops)
        return ct_explain_hop(analysis, worst_hop(worst));
    return series->type == CT_SERIES_LOOP ? reason_of_period(series, worst)
                                          : reason_of_span(series, worst);
}

struct ct_sentence ct_explain_reason_at(const struct ct_analysis *analysis,
                                        const struct ct_series *series,
                                        const struct ct_worst_case *worst, size_t index)
{
    return worst->hops ? ct_explain_hop(analysis, &worst->hops[index])
                       : ct_explain_reason(analysis, series, worst);
}

const struct ct_miss *ct_miss_of_case(const struct ct_analysis *analysis,
                                      const struct ct_worst_case *worst)
{
    return worst->has_budget
               ? ct_findings_miss_at(analysis->findings, worst->thread->pid, worst->start)
               : NULL;
}

bool ct_cause_adds_to_reason(const struct ct_miss *miss)
{
    const struct ct_part *cause = miss ? miss->parts : NULL;

    if (!cause || cause->cause == CT_CAUSE_UNKNOWN)
        return false;
    return cause->cause == CT_CAUSE_CODE ? cause->stack != NULL
                                         : cause->cause != CT_CAUSE_PREEMPTED || cause->culprit;
}

struct ct_sentence ct_explain_cause(const struct ct_analysis *analysis,
                                    const struct ct_worst_case *worst)
{
    const struct ct_miss *miss = ct_miss_of_case(analysis, worst);

    return ct_cause_adds_to_reason(miss) ? ct_describe_miss(miss) : (struct ct_sentence){0};
}

struct ct_sentence ct_explain_loss(struct ct_loss loss)
{
    return ct_sentence_of("%s span%s and %s other event%s were dropped", CT_COUNTED(loss.spans),
                          CT_COUNTED(loss.events));
}

struct ct_sentence ct_explain_extent(const struct ct_analysis *analysis)
{
    struct ct_sentence out =
        ct_sentence_of("%s event%s in %s", CT_COUNTED(analysis->events),
                       ct_format_duration(analysis->end - analysis->start).text);
    uint64_t threads = 0;

    for (size_t i = 0; i < analysis->thread_count; i++)
        threads += analysis->threads[i]->kind == CT_THREAD_TRACK;
    if (analysis->start > analysis->origin)
        ct_sentence_add(&out, " from %s", ct_format_time(analysis->start, analysis->origin).text);
    ct_sentence_add(&out, ", on %s thread%s", CT_COUNTED(threads));
    if (analysis->several_processes)
        ct_sentence_add(&out, " of several processes");
    else if (threads)
        ct_sentence_add(&out, " of %s", ct_explain_process(analysis->threads[0]).text);
    return out;
}
