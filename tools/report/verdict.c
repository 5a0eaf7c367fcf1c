/* The top of the page: one line that judges the run, and the findings behind it. */
#include "analysis/explain.h"
#include "report/chart_data.h"
#include "table/cell.h"

#define LATE 1.5 /* a period this many times the median has lost half a tick */

static void put_html(FILE *out, const char *text)
{
    ct_cell_print(out, ct_text_cell(text), CT_STYLE_HTML, 0);
}

/* `name` stands out between `before` and `after`. */
static void put_finding(FILE *out, const char *level, const char *before, const char *name,
                        const char *after, const char *why)
{
    fprintf(out, "<li class=%s>", level);
    put_html(out, before);
    fputs(" <b>", out);
    put_html(out, name);
    fputs("</b> ", out);
    put_html(out, after);
    fputs("<span class=why>", out);
    put_html(out, why);
    fputs("</span></li>\n", out);
}

static bool has_drops(const struct ct_analysis *analysis)
{
    return analysis->lost.spans || analysis->lost.events;
}

static bool was_late(const struct ct_series *loop)
{
    return loop->loop.regular &&
           (double)loop->values.max >= LATE * (double)ct_histogram_percentile(&loop->values, 50);
}

/* The fastest of the loops that were late, or NULL. */
static const struct ct_series *late_loop(const struct ct_analysis *analysis)
{
    const struct ct_series_map *loops = &analysis->series[CT_SERIES_LOOP];
    const struct ct_series *late = NULL;

    for (size_t i = 0; i < loops->count; i++)
        if (was_late(loops->all[i]) && (!late || loops->all[i]->values.count > late->values.count))
            late = loops->all[i];
    return late;
}

/* Returns the level. Headlines come with the most misses first, and then those with a budget. */
static const char *judge(struct ct_sentence *line, const struct ct_chart_data *charts)
{
    const struct ct_analysis *analysis = charts->analysis;
    const struct ct_series *first = charts->key_span_count ? charts->key_spans[0] : NULL;
    const struct ct_series *late = late_loop(analysis);

    if (first && first->span.misses) {
        ct_sentence_add(line, "%.*s missed its %s budget %s time%s in %s",
                        CT_SHORT_NAME(first->name),
                        ct_format_duration(first->span.worst_miss->budget).text,
                        ct_format_count(first->span.misses).text, ct_plural(first->span.misses),
                        ct_format_count(first->span.budgeted).text);
        return "bad";
    }
    if (has_drops(analysis)) {
        ct_sentence_add(line, "The trace is incomplete, so it may not hold the worst");
        return "warn";
    }
    if (first && first->span.budgeted)
        ct_sentence_add(line, "Every budget was met");
    else if (first)
        ct_sentence_add(line, "The worst %.*s took %s%s", CT_SHORT_NAME(first->name),
                        charts->excerpts[0].focus->cut ? "at least " : "",
                        ct_format_duration(charts->excerpts[0].focus->duration).text);
    else
        ct_sentence_add(line, "The trace has no whole span");
    if (late)
        ct_sentence_add(line, "%s the loop %.*s ran late",
                        first && first->span.budgeted ? ", but" : ", and",
                        CT_SHORT_NAME(late->name));
    if (late || analysis->logs[CT_ERROR])
        return "warn";
    return first && first->span.budgeted ? "good" : "plain";
}

static void put_worst(FILE *out, const struct ct_chart_data *charts)
{
    for (size_t i = 0; i < charts->excerpt_count; i++) {
        const struct ct_excerpt *excerpt = &charts->excerpts[i];
        const struct ct_span_stats *span = &excerpt->span->span;
        struct ct_sentence what = {0}, why = {0};

        if (i && excerpt->span == excerpt[-1].span)
            continue;
        ct_explain_whole_case(&what, charts->analysis, excerpt->span, excerpt->focus, NULL);
        ct_explain_reason(&why, excerpt->span, excerpt->focus);
        put_finding(out,
                    span->misses     ? "bad"
                    : span->budgeted ? "good"
                                     : "plain",
                    "The worst", excerpt->span->name, what.text, why.text);
    }
}

static void put_loops(FILE *out, const struct ct_chart_data *charts)
{
    for (size_t i = 0; i < charts->trend_count; i++) {
        const struct ct_series *loop = charts->trends[i].series;
        struct ct_sentence what = {0};

        if (loop->type != CT_SERIES_LOOP)
            continue;
        ct_sentence_add(&what, "ran every %s with %s of jitter; its longest period was %s, at %s",
                        ct_format_duration(ct_histogram_percentile(&loop->values, 50)).text,
                        ct_format_duration(ct_loop_jitter(loop)).text,
                        ct_format_duration(loop->values.max).text,
                        ct_format_time(loop->values.max_at, charts->analysis->origin).text);
        put_finding(out, was_late(loop) ? "warn" : "plain", "The loop", loop->name, what.text, "");
    }
}

void ct_report_write_verdict(FILE *out, const struct ct_chart_data *charts)
{
    const struct ct_analysis *analysis = charts->analysis;
    struct ct_sentence line = {0}, loss = {0}, errors = {0};
    const char *level = judge(&line, charts);

    fprintf(out, "<section id=verdict class=%s><h2>", level);
    put_html(out, line.text);
    fputs("</h2>\n<ul>\n", out);
    if (has_drops(analysis)) {
        ct_explain_loss(&loss, &analysis->lost);
        ct_sentence_add(&loss, ", and are in none of the figures");
        put_finding(out, "warn", loss.text, "", "", "");
    }
    put_worst(out, charts);
    put_loops(out, charts);
    if (analysis->logs[CT_ERROR]) {
        ct_sentence_add(&errors, "The program logged %s error%s, the first at %s",
                        ct_format_count(analysis->logs[CT_ERROR]).text,
                        ct_plural(analysis->logs[CT_ERROR]),
                        ct_format_time(analysis->first_log_at[CT_ERROR], analysis->origin).text);
        put_finding(out, "warn", errors.text, "", "", "");
    }
    fputs("</ul></section>\n", out);
}
