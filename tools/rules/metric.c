#include "rules/metric.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/loops.h"

#define SPAN CT_TYPE_BIT(CT_SERIES_SPAN)
#define LOOP CT_TYPE_BIT(CT_SERIES_LOOP)
#define FLOW CT_TYPE_BIT(CT_SERIES_FLOW)
#define COUNTER CT_TYPE_BIT(CT_SERIES_COUNTER)
#define TIMED (SPAN | LOOP | FLOW)

static const struct {
    const char *name;
    struct ct_metric metric;
} metrics[] = {
    {"count", {CT_STAT_COUNT, 0, TIMED | COUNTER | CT_TYPE_BIT(CT_SERIES_INSTANT), true}},
    {"total", {CT_STAT_TOTAL, 0, SPAN, false}},
    {"self", {CT_STAT_SELF, 0, SPAN, false}},
    {"min", {CT_STAT_MIN, 0, TIMED | COUNTER, false}},
    {"mean", {CT_STAT_MEAN, 0, TIMED | COUNTER, false}},
    {"median", {CT_STAT_PERCENTILE, 50, TIMED, false}},
    {"max", {CT_STAT_MAX, 0, TIMED | COUNTER, false}},
    {"misses", {CT_STAT_MISSES, 0, SPAN, true}},
    {"overruns", {CT_STAT_MISSES, 0, SPAN, true}},
    {"cut", {CT_STAT_CUT, 0, SPAN | FLOW, true}},
    {"period", {CT_STAT_PERCENTILE, 50, LOOP, false}},
    {"jitter", {CT_STAT_JITTER, 0, LOOP, false}},
    {"unfinished", {CT_STAT_UNFINISHED, 0, FLOW, true}},
    {"unmatched", {CT_STAT_UNMATCHED, 0, FLOW, true}},
    {"last", {CT_STAT_LAST, 0, COUNTER, false}},
    {"drops", {CT_STAT_TRACE_DROPS, 0, 0, true}},
    {"dropped", {CT_STAT_TRACE_DROPS, 0, 0, true}},
    {"gaps", {CT_STAT_TRACE_GAPS, 0, 0, true}},
    {"misses", {CT_STAT_TRACE_MISSES, 0, 0, true}},
    {"overruns", {CT_STAT_TRACE_MISSES, 0, 0, true}},
    {"unmatched", {CT_STAT_TRACE_UNMATCHED, 0, 0, true}},
    {"hazards", {CT_STAT_TRACE_HAZARDS, 0, 0, true}},
    {"crashes", {CT_STAT_TRACE_CRASHES, 0, 0, true}},
    {"errors", {CT_STAT_TRACE_ERRORS, 0, 0, true}},
    {"warnings", {CT_STAT_TRACE_WARNINGS, 0, 0, true}},
};

/* "p" and a number from 0 to 100. */
static bool parse_percentile(struct ct_strview word, struct ct_metric *metric)
{
    char digits[16] = "", *end;

    if (word.length < 2 || word.length > sizeof digits || tolower((unsigned char)*word.text) != 'p')
        return false;
    memcpy(digits, word.text + 1, word.length - 1);
    *metric = (struct ct_metric){CT_STAT_PERCENTILE, strtod(digits, &end), TIMED, false};
    return strspn(digits, "0123456789.") == word.length - 1 && !*end && metric->percent <= 100;
}

bool ct_metric_parse(struct ct_strview word, bool of_trace, struct ct_metric *metric)
{
    struct ct_strview rest = word;

    /* "wake_" goes before any figure of a distribution, as in "wake_p99". */
    if (!of_trace && ct_strview_is(ct_strview_split(&rest, '_'), "wake")) {
        bool known = ct_metric_parse(rest, false, metric) && (metric->types & TIMED) == TIMED;

        metric->types = CT_TYPE_BIT(CT_SERIES_WAKE);
        return known;
    }
    for (size_t i = 0; i < CT_COUNT(metrics); i++) {
        if (of_trace == (metrics[i].metric.types == 0) && ct_strview_is(word, metrics[i].name)) {
            *metric = metrics[i].metric;
            return true;
        }
    }
    return !of_trace && parse_percentile(word, metric);
}

const char *ct_metric_names(enum ct_series_type type)
{
    static const char *const names[CT_SERIES_TYPE_COUNT] = {
        [CT_SERIES_SPAN] = "count, total, self, min, mean, p50 and the like, max, misses, cut",
        [CT_SERIES_LOOP] =
            "count, period, jitter, min, mean, p50 and the like, max, wake_p99 and the like",
        [CT_SERIES_FLOW] = "count, min, mean, p50 and the like, max, unfinished, unmatched, cut",
        [CT_SERIES_COUNTER] = "count, min, mean, max, last",
        [CT_SERIES_INSTANT] = "count",
    };

    return names[type];
}

static long double counter_value(enum ct_statistic statistic, const struct ct_series *series)
{
    const struct ct_counter_stats *counter = &series->counter;

    if (counter->nans)
        return NAN; /* NaN fails every comparison */
    if (statistic == CT_STAT_MEAN)
        return counter->sum / series->values.count;
    return statistic == CT_STAT_MIN   ? counter->min.value
           : statistic == CT_STAT_MAX ? counter->max.value
                                      : counter->last.value;
}

static uint64_t timing_or_count(const struct ct_metric *metric, const struct ct_series *series)
{
    const struct ct_histogram *values = &series->values;

    switch (metric->statistic) {
    case CT_STAT_TOTAL:
        return values->total;
    case CT_STAT_SELF:
        return series->span.self;
    case CT_STAT_MIN:
        return values->min;
    case CT_STAT_MEAN:
        return ct_histogram_mean(values);
    case CT_STAT_PERCENTILE:
        return ct_histogram_percentile(values, metric->percent);
    case CT_STAT_MAX:
        return values->max;
    case CT_STAT_MISSES:
        return series->span.misses;
    case CT_STAT_CUT:
        return series->type == CT_SERIES_FLOW ? series->flow.cut : series->span.cut;
    case CT_STAT_JITTER:
        return ct_loop_jitter(series);
    case CT_STAT_UNFINISHED:
        return series->flow.unfinished;
    case CT_STAT_UNMATCHED:
        return series->flow.unmatched + series->flow.unmatched_at_ends;
    default:
        return values->count;
    }
}

bool ct_metric_of_series(const struct ct_metric *metric, const struct ct_series *series,
                         long double *value)
{
    if (series->type == CT_SERIES_COUNTER && !metric->is_count) {
        *value = counter_value(metric->statistic, series);
        return true;
    }
    *value = timing_or_count(metric, series);
    if (metric->statistic == CT_STAT_MISSES)
        return series->span.budgeted > 0;
    if (ct_series_is_path(series) &&
        (metric->statistic == CT_STAT_UNFINISHED || metric->statistic == CT_STAT_CUT))
        return false;
    if (ct_series_is_path(series) && metric->statistic == CT_STAT_UNMATCHED)
        return series->flow.end;
    return metric->is_count || series->values.count > 0;
}

bool ct_metric_of_trace(const struct ct_metric *metric, const struct ct_analysis *analysis,
                        long double *value)
{
    const struct ct_series_map *spans = &analysis->series[CT_SERIES_SPAN];
    bool budgeted = false;

    if (metric->statistic == CT_STAT_TRACE_DROPS) {
        *value = (long double)analysis->lost.spans + analysis->lost.events;
        return true;
    }
    if (metric->statistic == CT_STAT_TRACE_GAPS) {
        *value = analysis->gaps.count;
        return true;
    }
    if (metric->statistic == CT_STAT_TRACE_UNMATCHED) {
        const struct ct_series_map *flows = &analysis->series[CT_SERIES_FLOW];

        *value = 0;
        for (size_t i = 0; i < flows->count; i++)
            *value += flows->all[i]->flow.unmatched;
        return flows->count > 0;
    }
    if (metric->statistic == CT_STAT_TRACE_CRASHES) {
        *value = analysis->crash_count;
        return true;
    }
    if (metric->statistic == CT_STAT_TRACE_HAZARDS) {
        const struct ct_findings *findings = analysis->findings;

        *value = findings ? findings->hazard_count : 0;
        return findings &&
               (findings->hazard_count || (findings->ticks && !findings->unwatched_ticks));
    }
    if (metric->statistic != CT_STAT_TRACE_MISSES) {
        *value = analysis->logs[metric->statistic == CT_STAT_TRACE_ERRORS ? CT_ERROR : CT_WARN];
        return true;
    }
    *value = 0;
    for (size_t i = 0; i < spans->count; i++) {
        *value += spans->all[i]->span.misses;
        budgeted |= spans->all[i]->span.budgeted > 0;
    }
    return budgeted;
}
