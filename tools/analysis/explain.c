#include "analysis/explain.h"

#include <stdlib.h>

#define PARTS_TOLD 3
#define NEGLIGIBLE 20 /* less than this fraction of a span is no reason */

void ct_explain_process(struct ct_sentence *out, const struct ct_analysed_thread *place)
{
    ct_sentence_add(out, "%s %d", *place->process ? place->process : "process", place->pid);
}

void ct_explain_place(struct ct_sentence *out, const struct ct_analysis *analysis,
                      const struct ct_analysed_thread *place)
{
    if (*place->thread)
        ct_sentence_add(out, "%s", place->thread);
    else
        ct_sentence_add(out, "thread %d", place->tid);
    if (analysis->several_processes) {
        ct_sentence_add(out, " (");
        ct_explain_process(out, place);
        ct_sentence_add(out, ")");
    }
}

void ct_explain_case(struct ct_sentence *out, const struct ct_analysis *analysis,
                     const struct ct_case *it)
{
    ct_sentence_add(out, "took %s%s at %s on ", it->cut ? "at least " : "",
                    ct_format_duration(it->duration).text,
                    ct_format_time(it->start, analysis->origin).text);
    ct_explain_place(out, analysis, it->place);
}

void ct_explain_excess(struct ct_sentence *out, const struct ct_series *span,
                       const struct ct_case *it)
{
    uint64_t median = ct_histogram_percentile(&span->values, 50);
    double ratio = median ? (double)it->duration / (double)median : 0;
    bool unusual = ratio >= 1.1;

    if (unusual)
        ct_sentence_add(out, "%.*f times its median", ratio < 100, ratio);
    if (it->has_budget && it->duration > it->budget)
        ct_sentence_add(out, "%s%s over its budget", unusual ? " and " : "",
                        ct_format_duration(it->duration - it->budget).text);
}

struct suspect {
    struct ct_part part;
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
static uint64_t usual_time(const struct ct_part *part, bool cut)
{
    const struct ct_series *series = part->series;
    uint64_t others = series->values.count - (cut ? 0 : CT_MIN(part->count, series->values.count));
    uint64_t self = series->span.self - (cut ? 0 : CT_MIN(part->time, series->span.self));

    if (series->values.total - series->span.self <= series->values.total / NEGLIGIBLE &&
        others > part->count)
        return ct_histogram_percentile(&series->values, 50) * part->count;
    return others ? (uint64_t)((ct_u128)self * part->count / others) : 0;
}

static struct suspect suspect_of(struct ct_part part, const struct ct_series *span,
                                 const struct ct_case *it)
{
    /* An inner span that is mostly absent has no usual time: all of it is news. */
    bool rare = part.series->values.count < span->values.count / 2;
    uint64_t usual = rare ? 0 : usual_time(&part, it->cut);
    uint64_t excess = part.time - CT_MIN(usual, part.time);

    return (struct suspect){part, usual, excess > it->duration / NEGLIGIBLE ? excess : 0, false};
}

static void say_suspect(struct ct_sentence *out, const struct suspect *suspect)
{
    const struct ct_part *part = &suspect->part;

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
                      const struct ct_case *it)
{
    struct suspect suspects[CT_CASE_PARTS + 1] = {
        suspect_of((struct ct_part){(struct ct_series *)span, it->self, 1}, span, it)};
    size_t told = 0;

    suspects[0].itself = true;
    for (size_t i = 0; i < it->part_count; i++)
        suspects[i + 1] = suspect_of(it->parts[i], span, it);
    qsort(suspects, it->part_count + 1, sizeof *suspects, by_excess);
    for (size_t i = 0; i <= it->part_count && told < PARTS_TOLD; i++) {
        if (told && suspects[i].part.time < it->duration / NEGLIGIBLE)
            continue;
        ct_sentence_add(out, "%s", told++ ? ", " : "");
        say_suspect(out, &suspects[i]);
    }
}

void ct_explain_reason(struct ct_sentence *out, const struct ct_series *span,
                       const struct ct_case *it)
{
    const struct ct_cause *cause = &it->cause;
    uint64_t excess = it->has_budget && it->duration > it->budget ? it->duration - it->budget : 0;
    uint64_t least = CT_MIN(it->duration / NEGLIGIBLE, excess ? excess / 2 : UINT64_MAX);
    size_t start = out->length;

    if (cause->preempted > least)
        ct_sentence_add(out, "preempted for %s", ct_format_duration(cause->preempted).text);
    if (cause->blocked > least)
        ct_sentence_add(out, "%sblocked for %s", out->length > start ? ", " : "",
                        ct_format_duration(cause->blocked).text);
    if (cause->page_faults)
        ct_sentence_add(out, "%s%s page fault%s", out->length > start ? ", " : "",
                        ct_format_count(cause->page_faults).text, ct_plural(cause->page_faults));
    ct_sentence_add(out, "%s", out->length > start ? "; " : "");
    say_parts(out, span, it);
}

void ct_explain_whole_case(struct ct_sentence *out, const struct ct_analysis *analysis,
                           const struct ct_series *span, const struct ct_case *it,
                           const char *between)
{
    struct ct_sentence excess = {0};

    ct_explain_case(out, analysis, it);
    ct_explain_excess(&excess, span, it);
    ct_sentence_add(out, "%s%s", excess.length ? ", " : "", excess.text);
    if (between) {
        ct_sentence_add(out, "%s", between);
        ct_explain_reason(out, span, it);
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

    for (size_t i = 0; i < analysis->place_count; i++)
        threads += analysis->places[i]->kind == CT_THREAD_TRACK;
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
        ct_explain_process(out, analysis->places[0]);
    }
}
