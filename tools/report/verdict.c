#include "report/verdict.h"

#include "analysis/crashes.h"
#include "analysis/explain.h"
#include "analysis/full_tables.h"
#include "analysis/key_series.h"
#include "analysis/loops.h"
#include "table/cell.h"

#define LATE 1.5 /* a loop ran late if a period was this many times the median */

#define BROKEN_LISTED 20 /* the most series of one type that get a finding for broken timing */
#define FEW_LISTED 3     /* series that kept their timing fill the list up to this */

/* The series of one type, the worst first. */
struct ranking {
    const struct ct_series *series[BROKEN_LISTED];
    size_t count;
    uint64_t broken; /* in the whole trace: spans with a miss, or loops that ran late */
    uint64_t misses;
};

struct verdict {
    const struct ct_chart_data *charts;
    struct ranking spans, loops, flows;
};

/* `level` is a class in style.css. */
static void put_finding(FILE *out, const char *level, const char *text)
{
    fprintf(out, "<li class=%s", level);
    ct_print_escaped(out, ">", CT_STYLE_HTML, text);
    fputs("</li>\n", out);
}

static bool is_broken(const struct ct_series *series)
{
    if (series->type == CT_SERIES_LOOP)
        return series->loop.regular && ct_loop_lateness(series) >= LATE;
    return series->type == CT_SERIES_SPAN && series->span.misses;
}

static struct ranking rank(const struct ct_analysis *analysis, enum ct_series_type type)
{
    const struct ct_series_map *map = &analysis->series[type];
    struct ranking ranking = {.count = 0};

    for (size_t i = 0; i < map->count; i++) {
        ranking.broken += is_broken(map->all[i]);
        ranking.misses += type == CT_SERIES_SPAN ? map->all[i]->span.misses : 0;
    }
    ranking.count = ct_key_series(analysis, type, ranking.series,
                                  CT_MIN(CT_MAX(ranking.broken, FEW_LISTED), BROKEN_LISTED));
    return ranking;
}

static void add_misses_of(struct ct_sentence *line, const struct ct_series *span)
{
    ct_sentence_add(line, "missed its %s budget %s time%s in %s",
                    ct_format_duration(span->span.worst_miss->budget).text,
                    CT_COUNTED(span->span.misses), ct_format_count(span->span.budgeted).text);
}

static void add_all_misses(struct ct_sentence *line, const struct ranking *spans)
{
    const struct ct_series *worst = spans->series[0];

    if (spans->broken == 1) {
        ct_sentence_add(line, "%.*s ", CT_SHORT_NAME(worst->name));
        add_misses_of(line, worst);
    } else {
        ct_sentence_add(line, "%s spans missed their budgets %s times; the worst was %.*s, by %s",
                        ct_format_count(spans->broken).text, ct_format_count(spans->misses).text,
                        CT_SHORT_NAME(worst->name),
                        ct_format_duration(ct_time_over_budget(worst->span.worst_miss)).text);
    }
}

/* For a complete trace. Spans with a budget rank first, so only the first is looked at. */
static const char *compose_no_miss_headline(struct ct_sentence *line, const struct verdict *verdict)
{
    const struct ct_series *first = verdict->spans.count ? verdict->spans.series[0] : NULL;
    const struct ct_worst_case *worst = verdict->charts->excerpts[0].focus;
    const bool budgeted = first && first->span.budgeted;
    const uint64_t late = verdict->loops.broken;

    if (budgeted)
        ct_sentence_add(line, "Every budget was met");
    else if (first)
        ct_sentence_add(line, "The worst %.*s took %s%s", CT_SHORT_NAME(first->name),
                        worst->cut ? "at least " : "", ct_format_duration(worst->duration).text);
    else
        ct_sentence_add(line, "The trace has no whole span");
    if (late)
        ct_sentence_add(line, ", %s the loop %.*s", budgeted ? "but" : "and",
                        CT_SHORT_NAME(verdict->loops.series[0]->name));
    if (late > 1)
        ct_sentence_add(line, " and %s other%s", CT_COUNTED(late - 1));
    ct_sentence_add(line, "%s", late ? " ran late" : "");
    if (late || verdict->charts->analysis->logs[CT_ERROR])
        return "warn";
    return budgeted ? "good" : "plain";
}

/* Fills in `line`, and returns its level. */
static const char *compose_headline(struct ct_sentence *line, const struct verdict *verdict)
{
    const struct ct_analysis *analysis = verdict->charts->analysis;

    if (analysis->crashes) {
        ct_sentence_add(line, CT_NOT_CLEAN);
        return "bad";
    }
    if (verdict->spans.broken) {
        ct_sentence_add(line, "%s", analysis->gaps.count ? CT_INCOMPLETE ", and " : "");
        add_all_misses(line, &verdict->spans);
        return "bad";
    }
    if (!analysis->gaps.count && !ct_analysis_has_drops(analysis))
        return compose_no_miss_headline(line, verdict);
    ct_sentence_add(line, CT_INCOMPLETE ", so it may not hold the worst");
    return analysis->gaps.count ? "bad" : "warn";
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
            put_finding(out, "bad", ct_explain_gap(&gaps->kept[i]).text);
    if (gaps->count > gaps->kept_count)
        put_finding(
            out, "bad",
            ct_sentence_of("There are %s gaps in all", ct_format_count(gaps->count).text).text);
}

static void put_full_tables(FILE *out, const struct ct_analysis *analysis)
{
    struct ct_full_tables full;

    ct_full_tables_find(&full, analysis);
    for (size_t i = 0; i < full.count; i++)
        put_finding(out, "warn", full.items[i].text.text);
}

/* The first excerpt of the series, which shows its worst case; or NULL. */
static const struct ct_excerpt *excerpt_of(const struct ct_chart_data *charts,
                                           const struct ct_series *series)
{
    for (size_t i = 0; i < charts->excerpt_count; i++)
        if (charts->excerpts[i].series == series)
            return &charts->excerpts[i];
    return NULL;
}

static const char *level_of(const struct ct_analysis *analysis, const struct ct_series *series)
{
    if (is_broken(series))
        return series->type == CT_SERIES_SPAN ? "bad" : "warn";
    return series->type == CT_SERIES_SPAN && series->span.budgeted && !analysis->gaps.count &&
                   !ct_analysis_has_drops(analysis)
               ? "good"
               : "plain";
}

/* What follows the series' name, up to the words for its worst case. */
static struct ct_sentence introduce(const struct ct_series *series)
{
    struct ct_sentence line = {0};

    if (series->type == CT_SERIES_LOOP) {
        ct_sentence_add(&line, "ran every %s with %s of jitter; its longest period ",
                        ct_format_duration(ct_histogram_percentile(&series->values, 50)).text,
                        ct_format_duration(ct_loop_jitter(series)).text);
    } else if (is_broken(series)) {
        add_misses_of(&line, series);
        ct_sentence_add(&line, "; the worst ");
    }
    return line;
}

static void put_series(FILE *out, const struct ct_chart_data *charts,
                       const struct ct_series *series)
{
    static const char *const openings[] = {[CT_SERIES_SPAN] = "The worst ",
                                           [CT_SERIES_LOOP] = "The loop ",
                                           [CT_SERIES_FLOW] = "The slowest flow "};
    const struct ct_analysis *analysis = charts->analysis;
    const struct ct_excerpt *excerpt = excerpt_of(charts, series);
    const bool has_misses = series->type == CT_SERIES_SPAN && series->span.misses;
    const struct ct_worst_case *worst = excerpt      ? excerpt->focus
                                        : has_misses ? series->span.worst_miss
                                                     : series->worst.longest;
    struct ct_sentence line = introduce(series);

    ct_sentence_add(&line, "%s", ct_explain_case_and_excess(analysis, series, worst).text);
    fprintf(out, "<li class=%s>%s", level_of(analysis, series),
            has_misses ? "" : openings[series->type]);
    ct_print_escaped(out, "<b>", CT_STYLE_HTML, series->name);
    ct_print_escaped(out, "</b> ", CT_STYLE_HTML, line.text);
    if (excerpt)
        fprintf(out, " <a href=#%s>show</a>", ct_excerpt_anchor(excerpt, analysis->origin).text);
    if (!(line = ct_explain_cause(analysis, worst)).length)
        line = ct_explain_reason(analysis, series, worst);
    put_detail(out, &line);
    fputs("</li>\n", out);
}

static void put_ranked(FILE *out, const struct ct_chart_data *charts, const struct ranking *ranking,
                       bool broken)
{
    for (size_t i = 0; i < ranking->count; i++)
        if (is_broken(ranking->series[i]) == broken)
            put_series(out, charts, ranking->series[i]);
    if (broken && ranking->broken > ranking->count)
        fprintf(out, "<li class=%s>And %s more, which the table of <a href=#table-%s has.</li>\n",
                level_of(charts->analysis, ranking->series[0]),
                ct_format_count(ranking->broken - ranking->count).text,
                ranking->misses ? "budgets>budgets</a>" : "loops>loops</a>");
}

void ct_report_write_verdict(FILE *out, const struct ct_chart_data *charts)
{
    const struct ct_analysis *analysis = charts->analysis;
    const struct verdict verdict = {charts, rank(analysis, CT_SERIES_SPAN),
                                    rank(analysis, CT_SERIES_LOOP), rank(analysis, CT_SERIES_FLOW)};
    struct ct_sentence line = {0};

    fprintf(out, "<section id=verdict class=%s>", compose_headline(&line, &verdict));
    ct_print_escaped(out, "<h2>", CT_STYLE_HTML, line.text);
    fputs("</h2>\n<ul>\n", out);
    put_gaps(out, &analysis->gaps);
    for (const struct ct_crash *crash = analysis->crashes; crash; crash = crash->next)
        put_crash(out, analysis, crash);
    if (ct_analysis_has_drops(analysis)) {
        line = ct_sentence_of("%s" CT_NOT_COUNTED, ct_explain_loss(analysis->lost).text);
        put_finding(out, "warn", line.text);
    }
    put_full_tables(out, analysis);
    put_ranked(out, charts, &verdict.spans, true);
    put_ranked(out, charts, &verdict.loops, true);
    if (analysis->logs[CT_ERROR])
        fprintf(out,
                "<li class=warn>The program logged <a href=#table-log>%s error%s</a>, the first at "
                "%s</li>\n",
                CT_COUNTED(analysis->logs[CT_ERROR]),
                ct_format_time(analysis->first_log_at[CT_ERROR], analysis->origin).text);
    put_ranked(out, charts, &verdict.spans, false);
    put_ranked(out, charts, &verdict.loops, false);
    put_ranked(out, charts, &verdict.flows, false);
    fputs("</ul></section>\n", out);
}
