#include "analysis/explain.h"

#include <stdlib.h>

#define PARTS_TOLD 3
#define NEGLIGIBLE 20 /* less than this fraction of a span is no reason */

void ct_explain_process(struct ct_sentence *out, const struct ct_analysed_thread *thread)
{
    ct_sentence_add(out, "%s %d", *thread->process_name ? thread->process_name : "process",
                    thread->pid);
}

void ct_explain_thread(struct ct_sentence *out, const struct ct_analysis *analysis,
                       const struct ct_analysed_thread *thread)
{
    if (*thread->name)
        ct_sentence_add(out, "%s", thread->name);
    else
        ct_sentence_add(out, "thread %d", thread->tid);
    if (analysis->several_processes) {
        ct_sentence_add(out, " (");
        ct_explain_process(out, thread);
        ct_sentence_add(out, ")");
    }
}

void ct_explain_case(struct ct_sentence *out, const struct ct_analysis *analysis,
                     const struct ct_worst_case *worst)
{
    ct_sentence_add(out, "took %s%s at %s on ", worst->cut ? "at least " : "",
                    ct_format_duration(worst->duration).text,
                    ct_format_time(worst->start, analysis->origin).text);
    ct_explain_thread(out, analysis, worst->thread);
}

void ct_explain_excess(struct ct_sentence *out, const struct ct_series *span,
                       const struct ct_worst_case *worst)
{
    uint64_t median = ct_histogram_percentile(&span->values, 50);
    double ratio = median ? (double)worst->duration / (double)median : 0;
    bool unusual = ratio >= 1.1;

    if (unusual)
        ct_sentence_add(out, "%.*f times its median", ratio < 100, ratio);
    if (worst->has_budget && worst->duration > worst->budget)
        ct_sentence_add(out, "%s%s over its budget", unusual ? " and " : "",
                        ct_format_duration(worst->duration - worst->budget).text);
}

struct suspect {
    struct ct_inner_time part;
    uint64_t usual;  /* what as many spans of that name take elsewhere; 0 if there are none */
    uint64_t excess; /* over that, unless it is negligible */
    bool itself;
};

static int by_excess(const void *left, const void *right)
{
    const struct suspect *a = left, *b = right;

    if (a->excess != b->excess)
        return a->excess < b->excess ? 1 : -1;
    return (a->part.time < b->part.time) - (a->part.time > b->part.time);
}

/* A median is not swayed by other bad cases. It serves if the span is nearly all self time. */
static uint64_t usual_time(const struct ct_inner_time *part, bool cut)
{
    const struct ct_series *series = part->series;
    uint64_t others = series->values.count - (cut ? 0 : CT_MIN(part->count, series->values.count));
    uint64_t self = series->span.self - (cut ? 0 : CT_MIN(part->time, series->span.self));

    if (series->values.total - series->span.self <= series->values.total / NEGLIGIBLE &&
        others > part->count)
        return ct_histogram_percentile(&series->values, 50) * part->count;
    return others ? (uint64_t)((ct_u128)self * part->count / others) : 0;
}

static struct suspect suspect_of(struct ct_inner_time part, const struct ct_series *span,
                                 const struct ct_worst_case *worst)
{
    /* An inner span that is mostly absent has no usual time: all of it is news. */
    bool rare = part.series->values.count < span->values.count / 2;
    uint64_t usual = rare ? 0 : usual_time(&part, worst->cut);
    uint64_t excess = part.time - CT_MIN(usual, part.time);

    return (struct suspect){part, usual, excess > worst->duration / NEGLIGIBLE ? excess : 0, false};
}

static void say_suspect(struct ct_sentence *out, const struct suspect *suspect)
{
    const struct ct_inner_time *part = &suspect->part;

    ct_sentence_add(out, "%s in ", ct_format_duration(part->time).text);
    if (part->count > 1)
        ct_sentence_add(out, "%s x ", ct_format_count(part->count).text);
    ct_sentence_add(out, "%.*s%s", CT_SHORT_NAME(part->series->name),
                    suspect->itself ? " itself" : "");
    if (suspect->usual && suspect->excess > suspect->usual / 4)
        ct_sentence_add(out, " (usually %s)", ct_format_duration(suspect->usual).text);
}

/* Those that took the most beyond their usual time come first: a large part may be no news. */
static void say_parts(struct ct_sentence *out, const struct ct_series *span,
                      const struct ct_worst_case *worst)
{
    struct suspect suspects[CT_CASE_INNER_MAX + 1] = {
        suspect_of((struct ct_inner_time){(struct ct_series *)span, worst->self, 1}, span, worst)};
    size_t told = 0;

    suspects[0].itself = true;
    for (size_t i = 0; i < worst->inner_count; i++)
        suspects[i + 1] = suspect_of(worst->inner[i], span, worst);
    qsort(suspects, worst->inner_count + 1, sizeof *suspects, by_excess);
    for (size_t i = 0; i <= worst->inner_count && told < PARTS_TOLD; i++) {
        if (told && suspects[i].part.time < worst->duration / NEGLIGIBLE)
            continue;
        ct_sentence_add(out, "%s", told++ ? ", " : "");
        say_suspect(out, &suspects[i]);
    }
}

void ct_explain_reason(struct ct_sentence *out, const struct ct_series *span,
                       const struct ct_worst_case *worst)
{
    const struct ct_sched_stats *sched = &worst->sched;
    uint64_t excess =
        worst->has_budget && worst->duration > worst->budget ? worst->duration - worst->budget : 0;
    uint64_t least = CT_MIN(worst->duration / NEGLIGIBLE, excess ? excess / 2 : UINT64_MAX);
    size_t start = out->length;

    if (sched->preempted > least)
        ct_sentence_add(out, "preempted for %s", ct_format_duration(sched->preempted).text);
    if (sched->blocked > least)
        ct_sentence_add(out, "%sblocked for %s", out->length > start ? ", " : "",
                        ct_format_duration(sched->blocked).text);
    if (sched->page_faults)
        ct_sentence_add(out, "%s%s page fault%s", out->length > start ? ", " : "",
                        ct_format_count(sched->page_faults).text, ct_plural(sched->page_faults));
    ct_sentence_add(out, "%s", out->length > start ? "; " : "");
    say_parts(out, span, worst);
}

void ct_explain_whole_case(struct ct_sentence *out, const struct ct_analysis *analysis,
                           const struct ct_series *span, const struct ct_worst_case *worst,
                           const char *between)
{
    struct ct_sentence excess = {0};

    ct_explain_case(out, analysis, worst);
    ct_explain_excess(&excess, span, worst);
    ct_sentence_add(out, "%s%s", excess.length ? ", " : "", excess.text);
    if (between) {
        ct_sentence_add(out, "%s", between);
        ct_explain_reason(out, span, worst);
    }
}

void ct_explain_loss(struct ct_sentence *out, const struct ct_loss *loss)
{
    ct_sentence_add(out, "%s span%s and %s other event%s were dropped",
                    ct_format_count(loss->spans).text, ct_plural(loss->spans),
                    ct_format_count(loss->events).text, ct_plural(loss->events));
}

void ct_explain_extent(struct ct_sentence *out, const struct ct_analysis *analysis)
{
    uint64_t threads = 0;

    for (size_t i = 0; i < analysis->thread_count; i++)
        threads += analysis->threads[i]->kind == CT_THREAD_TRACK;
    ct_sentence_add(out, "%s event%s in %s", ct_format_count(analysis->events).text,
                    ct_plural(analysis->events),
                    ct_format_duration(analysis->end - analysis->start).text);
    if (analysis->start > analysis->origin)
        ct_sentence_add(out, " from %s", ct_format_time(analysis->start, analysis->origin).text);
    ct_sentence_add(out, ", on %s thread%s", ct_format_count(threads).text, ct_plural(threads));
    if (analysis->several_processes) {
        ct_sentence_add(out, " of several processes");
    } else if (threads) {
        ct_sentence_add(out, " of ");
        ct_explain_process(out, analysis->threads[0]);
    }
}
