/* Holds an analysis to a rule, and words the outcome. */
#include <math.h>
#include <stdio.h>

#include "analysis/explain.h"
#include "cli/nearest.h"
#include "rules/rule.h"

static bool holds(const struct ct_rule *rule, long double value)
{
    return rule->allowed & (value < rule->limit    ? CT_BELOW
                            : value > rule->limit  ? CT_ABOVE
                            : value == rule->limit ? CT_EQUAL
                                                   : 0);
}

static struct ct_short_text format_amount(const struct ct_rule *rule, long double value)
{
    struct ct_short_text phrase;

    if (rule->metric.is_count)
        return ct_format_count(value < UINT64_MAX ? (uint64_t)value : UINT64_MAX);
    if (rule->type != CT_SERIES_COUNTER)
        return ct_format_duration((uint64_t)value);
    snprintf(phrase.text, sizeof phrase.text,
             value == floorl(value) && fabsl(value) < 1e20L ? "%.0Lf" : "%.9Lg", value);
    return phrase;
}

static void explain_value(struct ct_rule_result *result, bool at_least)
{
    const struct ct_rule *rule = result->rule;
    long double off = fabsl(result->value - rule->limit);
    double share = (double)(100 * off / fabsl(rule->limit));

    ct_sentence_add(&result->how, "is %s%s", at_least ? "at least " : "",
                    isnan(result->value) ? "NaN" : format_amount(rule, result->value).text);
    if (result->passed || isnan(off))
        return;
    if (off == 0) {
        ct_sentence_add(&result->how, ", right at the limit");
        return;
    }
    ct_sentence_add(&result->how, ", %s ", format_amount(rule, off).text);
    if (isfinite(share) && share >= 0.05 && share < 1e9)
        ct_sentence_add(&result->how, "(%.*f%%) ", share < 100, share);
    ct_sentence_add(&result->how, "%s", result->value > rule->limit ? "over" : "under");
}

static void explain_time(struct ct_rule_result *result, const struct ct_analysis *analysis,
                         const char *what, uint64_t time)
{
    ct_sentence_add(&result->when, "%s at %s", what, ct_format_time(time, analysis->origin).text);
    result->has_time = true;
    result->time = time;
}

static void explain_worst_case(struct ct_rule_result *result, const struct ct_analysis *analysis,
                               const struct ct_series *span, const struct ct_worst_case *worst)
{
    ct_sentence_add(&result->when, "the worst %.*s ", CT_SHORT_NAME(span->name));
    ct_explain_case(&result->when, analysis, worst);
    ct_sentence_add(&result->when, "%s: ", worst->cut ? ", and was cut" : "");
    ct_explain_reason(&result->when, span, worst);
    result->has_time = true;
    result->time = worst->start;
}

static void explain_extreme(struct ct_rule_result *result, const struct ct_analysis *analysis,
                            bool longest)
{
    const struct ct_histogram *values = &result->series->values;

    ct_sentence_add(&result->when, "the %s %s, %s, ", longest ? "longest" : "shortest",
                    result->series->type == CT_SERIES_LOOP
                        ? "period"
                        : ct_series_type_name(result->series->type),
                    ct_format_duration(longest ? values->max : values->min).text);
    explain_time(result, analysis, "began", longest ? values->max_at : values->min_at);
}

static void explain_when_counter(struct ct_rule_result *result, const struct ct_analysis *analysis,
                                 bool high)
{
    const struct ct_counter_stats *counter = &result->series->counter;
    enum ct_statistic statistic = result->rule->metric.statistic;

    if (counter->nans)
        explain_time(result, analysis, "it was first NaN", counter->first_nan_at);
    else if (statistic == CT_STAT_LAST)
        explain_time(result, analysis, "it was last set", counter->last.time);
    else if (statistic == CT_STAT_MAX || (statistic == CT_STAT_MEAN && high))
        explain_time(result, analysis, "it was highest", counter->max.time);
    else
        explain_time(result, analysis, "it was lowest", counter->min.time);
}

static void explain_when(struct ct_rule_result *result, const struct ct_analysis *analysis)
{
    const struct ct_rule *rule = result->rule;
    const struct ct_series *series = result->series;
    enum ct_statistic statistic = rule->metric.statistic;
    bool high =
        result->value > rule->limit || (result->value == rule->limit && (rule->allowed & CT_BELOW));
    bool longest = statistic == CT_STAT_MAX || statistic == CT_STAT_JITTER ||
                   (high && statistic != CT_STAT_MIN);

    if (rule->metric.is_count && result->value == 0)
        return;
    if (statistic == CT_STAT_MISSES || statistic == CT_STAT_CUT)
        explain_worst_case(result, analysis, series,
                           statistic == CT_STAT_MISSES ? series->span.worst_miss
                                                       : series->span.longest_cut);
    else if (statistic == CT_STAT_UNFINISHED)
        explain_time(result, analysis, "the first of them began", series->flow.first_unfinished_at);
    else if (series->type == CT_SERIES_INSTANT)
        explain_time(result, analysis, "the first was", series->instant.first_at);
    else if (statistic == CT_STAT_COUNT)
        return;
    else if (series->type == CT_SERIES_COUNTER)
        explain_when_counter(result, analysis, high);
    else if (series->type == CT_SERIES_SPAN && longest)
        explain_worst_case(result, analysis, series, series->span.worst);
    else
        explain_extreme(result, analysis, longest);
}

/* A span that hung until the trace ended has no duration, but it did break a limit on the maximum.
 */
static const struct ct_worst_case *offending_cut(const struct ct_rule *rule,
                                                 const struct ct_series *series)
{
    const struct ct_worst_case *cut =
        series->type == CT_SERIES_SPAN ? series->span.longest_cut : NULL;

    return cut && rule->metric.statistic == CT_STAT_MAX && cut->duration > series->values.max &&
                   cut->duration >= rule->limit && !holds(rule, cut->duration)
               ? cut
               : NULL;
}

static bool evaluate_series(struct ct_rule_result *result, const struct ct_analysis *analysis)
{
    const struct ct_rule *rule = result->rule;
    const struct ct_series *series = result->series;
    const struct ct_worst_case *cut = offending_cut(rule, series);

    if (cut)
        result->value = cut->duration;
    else if (!ct_metric_of_series(&rule->metric, series, &result->value))
        return false;
    result->passed = holds(rule, result->value);
    explain_value(result, cut);
    if (series->type == CT_SERIES_LOOP) {
        ct_sentence_add(&result->how, " on ");
        ct_explain_thread(&result->how, analysis, series->thread);
    } else if (series->type == CT_SERIES_COUNTER && analysis->several_processes) {
        ct_sentence_add(&result->how, " in ");
        ct_explain_process(&result->how, series->thread);
    }
    if (cut)
        explain_worst_case(result, analysis, series, cut);
    else if (!result->passed)
        explain_when(result, analysis);
    return true;
}

static void explain_first_drop(struct ct_rule_result *result, const struct ct_analysis *analysis)
{
    const struct ct_series_map *drops = &analysis->series[CT_SERIES_DROPS];
    const struct ct_series *first = drops->all[0];

    for (size_t i = 1; i < drops->count; i++)
        if (drops->all[i]->drops.first_at < first->drops.first_at)
            first = drops->all[i];
    ct_explain_loss(&result->when, &analysis->lost);
    explain_time(result, analysis, ", the first", first->drops.first_at);
    ct_sentence_add(&result->when, " on ");
    ct_explain_thread(&result->when, analysis, first->thread);
}

static void explain_when_trace(struct ct_rule_result *result, const struct ct_analysis *analysis)
{
    enum ct_statistic statistic = result->rule->metric.statistic;
    const struct ct_series *span;

    if (statistic == CT_STAT_TRACE_DROPS)
        explain_first_drop(result, analysis);
    else if (statistic != CT_STAT_TRACE_MISSES)
        explain_time(
            result, analysis, "the first was logged",
            analysis->first_log_at[statistic == CT_STAT_TRACE_ERRORS ? CT_ERROR : CT_WARN]);
    else if (ct_key_spans(analysis, &span, 1) && span->span.worst_miss)
        explain_worst_case(result, analysis, span, span->span.worst_miss);
}

/* A loop of spans stands in only where no loop of frames has the name. */
static bool is_about(const struct ct_rule *rule, const struct ct_series *series, bool frames)
{
    return ct_same_name(ct_series_name(series), rule->name) &&
           (series->type != CT_SERIES_LOOP ||
            (frames ? !series->loop.span : series->loop.span && series->loop.repeats_at_top));
}

static bool can_be_named(const struct ct_series *series)
{
    return series->type != CT_SERIES_LOOP || !series->loop.span || series->loop.repeats_at_top;
}

static int no_such_name(const struct ct_rule *rule, const struct ct_analysis *analysis,
                        struct ct_error *error)
{
    struct ct_sentence wanted = {0}, hint = {0};
    struct ct_nearest nearest = {.wanted = wanted.text};
    enum ct_series_type found = rule->type;

    ct_sentence_add(&wanted, "%.*s", CT_STRVIEW_FORMAT(rule->name));
    /* Its own kind is offered first, and so wins a tie. */
    for (unsigned step = 0; step < CT_SERIES_TYPE_COUNT; step++) {
        enum ct_series_type type = (rule->type + step) % CT_SERIES_TYPE_COUNT;
        const struct ct_series_map *map = &analysis->series[type];
        const char *before = nearest.best;

        for (size_t i = 0; (rule->metric.types & CT_TYPE_BIT(type)) && i < map->count; i++)
            if (can_be_named(map->all[i]))
                ct_nearest_offer(&nearest, map->all[i]->name);
        found = nearest.best != before ? type : found;
    }
    if (!nearest.best)
        ct_sentence_add(&hint, "the trace has no %ss", ct_series_type_name(found));
    else if (found == CT_SERIES_SPAN && rule->type == CT_SERIES_SPAN)
        ct_sentence_add(&hint, "did you mean '%.*s'?", CT_SHORT_NAME(nearest.best));
    else
        ct_sentence_add(&hint, "did you mean '%s:%.*s'?", ct_series_type_name(found),
                        CT_SHORT_NAME(nearest.best));
    return CT_FAIL(error, ENOENT, "no %s is called '%.*s'; %s", ct_series_type_name(rule->type),
                   CT_SHORT_NAME(wanted.text), hint.text);
}

static int nothing_to_measure(const struct ct_rule *rule, struct ct_error *error)
{
    static const char *const reasons[CT_SERIES_TYPE_COUNT] = {
        [CT_SERIES_SPAN] = "every span of that name was cut",
        [CT_SERIES_LOOP] = "the loop has no whole period",
        [CT_SERIES_FLOW] = "no flow that begins under that name was finished",
    };

    return CT_FAIL(error, ENODATA, "%s",
                   rule->metric.statistic == CT_STAT_MISSES ? "no span of that name has a budget"
                                                            : reasons[rule->type]);
}

int ct_rule_evaluate(const struct ct_rule *rule, const struct ct_analysis *analysis,
                     void (*visit)(const struct ct_rule_result *result, void *context),
                     void *context, struct ct_error *error)
{
    const struct ct_series_map *map = &analysis->series[rule->type];
    struct ct_rule_result result = {.rule = rule};
    size_t named = 0, judged = 0;

    if (rule->metric.types == 0) {
        if (!ct_metric_of_trace(&rule->metric, analysis, &result.value))
            return CT_FAIL(error, ENODATA, "no span in the trace has a budget");
        result.passed = holds(rule, result.value);
        explain_value(&result, false);
        if (!result.passed && result.value > 0)
            explain_when_trace(&result, analysis);
        visit(&result, context);
        return 0;
    }
    for (int frames = 1; frames >= 0 && named == 0; frames--) {
        for (size_t i = 0; i < map->count; i++) {
            if (!is_about(rule, map->all[i], frames))
                continue;
            named++;
            result = (struct ct_rule_result){.rule = rule, .series = map->all[i]};
            if (evaluate_series(&result, analysis)) {
                visit(&result, context);
                judged++;
            }
        }
    }
    if (named == 0)
        return no_such_name(rule, analysis, error);
    return judged ? 0 : nothing_to_measure(rule, error);
}
