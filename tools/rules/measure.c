#include "rules/measure.h"

#include <stdlib.h>
#include <string.h>

#define SPAN CT_ABOUT(CT_OF_SPAN)
#define LOOP CT_ABOUT(CT_OF_LOOP)
#define FLOW CT_ABOUT(CT_OF_FLOW)
#define COUNTER CT_ABOUT(CT_OF_COUNTER)
#define TIMED (SPAN | LOOP | FLOW)

static const struct {
    const char *name;
    struct ct_measure measure;
} known[] = {
    {"count", {CT_COUNT_OF, 0, TIMED | COUNTER | CT_ABOUT(CT_OF_INSTANT), true}},
    {"total", {CT_TOTAL, 0, SPAN, false}},
    {"self", {CT_SELF, 0, SPAN, false}},
    {"min", {CT_MINIMUM, 0, TIMED | COUNTER, false}},
    {"mean", {CT_MEAN, 0, TIMED | COUNTER, false}},
    {"median", {CT_PERCENTILE, 50, TIMED, false}},
    {"max", {CT_MAXIMUM, 0, TIMED | COUNTER, false}},
    {"misses", {CT_MISSES, 0, SPAN, true}},
    {"overruns", {CT_MISSES, 0, SPAN, true}},
    {"cut", {CT_CUT_COUNT, 0, SPAN, true}},
    {"period", {CT_PERCENTILE, 50, LOOP, false}},
    {"jitter", {CT_JITTER, 0, LOOP, false}},
    {"unfinished", {CT_UNFINISHED, 0, FLOW, true}},
    {"last", {CT_LAST, 0, COUNTER, false}},
    {"drops", {CT_ALL_DROPS, 0, 0, true}},
    {"dropped", {CT_ALL_DROPS, 0, 0, true}},
    {"misses", {CT_ALL_MISSES, 0, 0, true}},
    {"overruns", {CT_ALL_MISSES, 0, 0, true}},
    {"errors", {CT_ALL_ERRORS, 0, 0, true}},
    {"warnings", {CT_ALL_WARNINGS, 0, 0, true}},
};

static bool parse_percentile(struct ct_strview word, struct ct_measure *measure)
{
    char digits[16] = "", *end;

    if (word.length < 2 || word.length > sizeof digits || (*word.text | 0x20) != 'p')
        return false;
    memcpy(digits, word.text + 1, word.length - 1);
    *measure = (struct ct_measure){CT_PERCENTILE, strtod(digits, &end), TIMED, false};
    return strspn(digits, "0123456789.") == word.length - 1 && !*end && measure->percent <= 100;
}

bool ct_measure_parse(struct ct_strview word, bool whole, struct ct_measure *measure)
{
    for (size_t i = 0; i < CT_COUNT(known); i++) {
        if (whole == (known[i].measure.subjects == 0) && ct_strview_is(word, known[i].name)) {
            *measure = known[i].measure;
            return true;
        }
    }
    return !whole && parse_percentile(word, measure);
}

const char *ct_measure_names(enum ct_subject subject)
{
    static const char *const names[CT_SUBJECT_COUNT] = {
        [CT_OF_SPAN] = "count, total, self, min, mean, p50 and the like, max, misses, cut",
        [CT_OF_LOOP] = "count, period, jitter, min, mean, p50 and the like, max",
        [CT_OF_FLOW] = "count, min, mean, p50 and the like, max, unfinished",
        [CT_OF_COUNTER] = "count, min, mean, max, last",
        [CT_OF_INSTANT] = "count",
    };

    return names[subject];
}

static long double of_counter(enum ct_statistic figure, const struct ct_series *series)
{
    const struct ct_counter_figures *counter = &series->counter;

    if (counter->nans)
        return __builtin_nanl(""); /* no rule holds for it */
    if (figure == CT_MEAN)
        return counter->sum / series->values.count;
    return figure == CT_MINIMUM   ? counter->min.value
           : figure == CT_MAXIMUM ? counter->max.value
                                  : counter->last.value;
}

static uint64_t of_values(const struct ct_measure *measure, const struct ct_series *series)
{
    const struct ct_histogram *values = &series->values;

    switch (measure->figure) {
    case CT_TOTAL:
        return values->total;
    case CT_SELF:
        return series->span.self;
    case CT_MINIMUM:
        return values->min;
    case CT_MEAN:
        return ct_histogram_mean(values);
    case CT_PERCENTILE:
        return ct_histogram_percentile(values, measure->percent);
    case CT_MAXIMUM:
        return values->max;
    case CT_MISSES:
        return series->span.misses;
    case CT_CUT_COUNT:
        return series->span.cut;
    case CT_JITTER:
        return ct_loop_jitter(series);
    case CT_UNFINISHED:
        return series->flow.unfinished;
    default:
        return values->count;
    }
}

bool ct_measure_of(const struct ct_measure *measure, const struct ct_series *series,
                   long double *value)
{
    if (series->subject == CT_OF_COUNTER && !measure->is_count) {
        *value = of_counter(measure->figure, series);
        return true;
    }
    *value = of_values(measure, series);
    if (measure->figure == CT_MISSES)
        return series->span.budgeted > 0;
    return measure->is_count || series->values.count > 0;
}

bool ct_measure_of_trace(const struct ct_measure *measure, const struct ct_analysis *analysis,
                         long double *value)
{
    const struct ct_catalog *spans = &analysis->of[CT_OF_SPAN];
    bool budgeted = false;

    if (measure->figure == CT_ALL_DROPS) {
        *value = (long double)analysis->lost.spans + analysis->lost.events;
        return true;
    }
    if (measure->figure != CT_ALL_MISSES) {
        *value = analysis->logs[measure->figure == CT_ALL_ERRORS ? CT_ERROR : CT_WARN];
        return true;
    }
    *value = 0;
    for (size_t i = 0; i < spans->count; i++) {
        *value += spans->all[i]->span.misses;
        budgeted |= spans->all[i]->span.budgeted > 0;
    }
    return budgeted;
}
