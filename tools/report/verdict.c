#include "report/verdict.h"

#include "analysis/crashes.h"
#include "analysis/explain.h"
#include "analysis/full_tables.h"
#include "analysis/loops.h"
#include "table/cell.h"

#define LATE 1.5 /* a loop ran late if a period was this many times the median */

/* `level` is a class in style.css. `name` is in bold between `before` and `after`. */
static void put_finding(FILE *out, const char *level, const char *before, const char *name,
                        const char *after, const char *why)
{
    fprintf(out, "<li class=%s", level);
    ct_print_escaped(out, ">", CT_STYLE_HTML, before);
    ct_print_escaped(out, " <b>", CT_STYLE_HTML, name);
    ct_print_escaped(out, "</b> ", CT_STYLE_HTML, after);
    ct_print_escaped(out, "<span class=why>", CT_STYLE_HTML, why);
    fputs("</span></li>\n", out);
}

static bool was_late(const struct ct_series *loop)
{
    return loop->loop.regular &&
           (double)loop->values.max >= LATE * (double)ct_histogram_percentile(&loop->values, 50);
}

/* The fastest of the loops that ran late, or NULL. */
static const struct ct_series *late_loop(const struct ct_analysis *analysis)
{
    const struct ct_series_map *loops = &analysis->series[CT_SERIES_LOOP];
    const struct ct_series *late = NULL;

    for (size_t i = 0; i < loops->count; i++)
        if (was_late(loops->all[i]) && (!late || loops->all[i]->values.count > late->values.count))
            late = loops->all[i];
    return late;
}

/*
 * Fills in `line`, and returns its level. It is enough to look at the first key span, because
 * ct_key_spans() puts spans with misses first, and then those with a budget.
 */
static const char *compose_headline(struct ct_sentence *line, const struct ct_chart_data *charts)
{
    const struct ct_analysis *analysis = charts->analysis;
    const struct ct_series *first = charts->excerpts[0].span; /* NULL if there is no excerpt */
    const struct ct_worst_case *worst = charts->excerpts[0].focus;
    const struct ct_series *late = late_loop(analysis);
    bool budgeted = first && first->span.budgeted;

    if (analysis->crashes) {
        ct_sentence_add(line, CT_NOT_CLEAN);
        return "bad";
    }
    if (analysis->gaps.count) {
        ct_sentence_add(line, CT_INCOMPLETE ", %s",
                        first && first->span.misses ? "and " : "so it may not hold the worst");
        if (!first || !first->span.misses)
            return "bad";
    }
    if (first && first->span.misses) {
        ct_sentence_add(line, "%.*s missed its %s budget %s time%s in %s",
                        CT_SHORT_NAME(first->name),
                        ct_format_duration(first->span.worst_miss->budget).text,
                        CT_COUNTED(first->span.misses), ct_format_count(first->span.budgeted).text);
        return "bad";
    }
    if (ct_analysis_has_drops(analysis)) {
        ct_sentence_add(line, CT_INCOMPLETE ", so it may not hold the worst");
        return "warn";
    }
    if (budgeted)
        ct_sentence_add(line, "Every budget was met");
    else if (first)
        ct_sentence_add(line, "The worst %.*s took %s%s", CT_SHORT_NAME(first->name),
                        worst->cut ? "at least " : "", ct_format_duration(worst->duration).text);
    else
        ct_sentence_add(line, "The trace has no whole span");
    if (late)
        ct_sentence_add(line, ", %s the loop %.*s ran late", budgeted ? "but" : "and",
                        CT_SHORT_NAME(late->name));
    if (late || analysis->logs[CT_ERROR])
        return "warn";
    return budgeted ? "good" : "plain";
}

static void put_detail(FILE *out, const struct ct_sentence *line)
{
    ct_print_escaped(out, "<span class=why>", CT_STYLE_HTML, line->text);
    fputs("</span>", out);
}

static void put_crash(FILE *out, const struct ct_analysis *analysis, const struct ct_crash *crash)
{
    ct_print_escaped(out, "<li class=bad>", CT_STYLE_HTML, ct_explain_crash(analysis, crash).text);
    ct_explain_crash_details(analysis, crash, put_detail, out);
    fputs("</li>\n", out);
}

static void put_gaps(FILE *out, const struct ct_gaps *gaps)
{
    for (size_t i = 0; i < gaps->kept_count; i++)
        if (!gaps->kept[i].is_crash)
            put_finding(out, "bad", ct_explain_gap(&gaps->kept[i]).text, "", "", "");
    if (gaps->count > gaps->kept_count)
        put_finding(
            out, "bad",
            ct_sentence_of("There are %s gaps in all", ct_format_count(gaps->count).text).text, "",
            "", "");
}

static void put_full_tables(FILE *out, const struct ct_analysis *analysis)
{
    struct ct_full_tables full;

    ct_full_tables_find(&full, analysis);
    for (size_t i = 0; i < full.count; i++)
        put_finding(out, "warn", full.items[i].text.text, "", "", "");
}

/* A finding for the first excerpt of each key span. */
static void put_worst_cases(FILE *out, const struct ct_chart_data *charts)
{
    for (size_t i = 0; i < charts->excerpt_count; i++) {
        const struct ct_series *span = charts->excerpts[i].span;
        const struct ct_worst_case *worst = charts->excerpts[i].focus;
        const char *level = span->span.misses                                      ? "bad"
                            : span->span.budgeted && !charts->analysis->gaps.count ? "good"
                                                                                   : "plain";
        const struct ct_sentence cause = ct_explain_cause(charts->analysis, worst);

        if (i == 0 || span != charts->excerpts[i - 1].span)
            put_finding(out, level, "The worst", span->name,
                        ct_explain_case_and_excess(charts->analysis, span, worst).text,
                        cause.length ? cause.text : ct_explain_reason(span, worst).text);
    }
}

static void put_loop(FILE *out, const struct ct_analysis *analysis, const struct ct_series *loop)
{
    struct ct_sentence what = ct_sentence_of(
        "ran every %s with %s of jitter; its longest period was %s, at %s",
        ct_format_duration(ct_histogram_percentile(&loop->values, 50)).text,
        ct_format_duration(ct_loop_jitter(loop)).text, ct_format_duration(loop->values.max).text,
        ct_format_time(loop->values.max_at, analysis->origin).text);

    put_finding(out, was_late(loop) ? "warn" : "plain", "The loop", loop->name, what.text, "");
}

void ct_report_write_verdict(FILE *out, const struct ct_chart_data *charts)
{
    const struct ct_analysis *analysis = charts->analysis;
    struct ct_sentence line = {0};

    fprintf(out, "<section id=verdict class=%s>", compose_headline(&line, charts));
    ct_print_escaped(out, "<h2>", CT_STYLE_HTML, line.text);
    fputs("</h2>\n<ul>\n", out);
    put_gaps(out, &analysis->gaps);
    for (const struct ct_crash *crash = analysis->crashes; crash; crash = crash->next)
        put_crash(out, analysis, crash);
    if (ct_analysis_has_drops(analysis)) {
        line = ct_sentence_of("%s" CT_NOT_COUNTED, ct_explain_loss(analysis->lost).text);
        put_finding(out, "warn", line.text, "", "", "");
    }
    put_full_tables(out, analysis);
    put_worst_cases(out, charts);
    for (size_t i = 0; i < charts->trend_count; i++)
        if (charts->trends[i].series->type == CT_SERIES_LOOP)
            put_loop(out, analysis, charts->trends[i].series);
    if (analysis->logs[CT_ERROR]) {
        line = ct_sentence_of(
            "The program logged %s error%s, the first at %s", CT_COUNTED(analysis->logs[CT_ERROR]),
            ct_format_time(analysis->first_log_at[CT_ERROR], analysis->origin).text);
        put_finding(out, "warn", line.text, "", "", "");
    }
    fputs("</ul></section>\n", out);
}
