#include "rules/evaluate.h"

#include <math.h>
#include <stdio.h>

#include "analysis/crashes.h"
#include "analysis/explain.h"
#include "analysis/key_series.h"
#include "causes/words.h"
#include "cli/nearest.h"
#include "cli/program_name.h"

/* False for NaN, even with "!=". */
static bool holds(const struct ct_rule *rule, long double value)
{
    return rule->allowed & (value < rule->limit    ? CT_BELOW
                            : value > rule->limit  ? CT_ABOVE
                            : value == rule->limit ? CT_EQUAL
                                                   : 0);
}

static struct ct_short_text format_amount(const struct ct_rule *rule, long double value)
{
    struct ct_short_text amount;

    if (rule->metric.is_count)
        return ct_format_count(value < UINT64_MAX ? (uint64_t)value : UINT64_MAX);
    if (rule->type != CT_SERIES_COUNTER)
        return ct_format_duration((uint64_t)value);
    snprintf(amount.text, sizeof amount.text,
             value == floorl(value) && fabsl(value) < 1e20L ? "%.0Lf" : "%.9Lg", value);
    return amount;
}

/* Sets `passed` and `how` from `value`. */
static void compare_with_limit(struct ct_rule_result *result, bool at_least)
{
    const struct ct_rule *rule = result->rule;
    long double distance = fabsl(result->value - rule->limit);
    double percent = rule->limit != 0 ? (double)(100 * distance / fabsl(rule->limit)) : 0;

    result->passed = holds(rule, result->value);
    ct_sentence_add(&result->how, "is %s%s", at_least ? "at least " : "",
                    isnan(result->value) ? "NaN" : format_amount(rule, result->value).text);
    if (result->passed || isnan(distance))
        return;
    if (distance == 0) {
        ct_sentence_add(&result->how, ", right at the limit");
        return;
    }
    ct_sentence_add(&result->how, ", %s ", format_amount(rule, distance).text);
    if (percent >= 0.05 && percent < 1e9)
        ct_sentence_add(&result->how, "(%.*f%%) ", percent < 100 ? 1 : 0, percent);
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
    ct_sentence_add(&result->when, "the worst %.*s %s%s: %s", CT_SHORT_NAME(span->name),
                    ct_explain_case(analysis, worst).text, worst->cut ? ", and was cut" : "",
                    ct_explain_reason(analysis, span, worst).text);

    const struct ct_sentence cause = ct_explain_cause(analysis, worst);

    if (cause.length)
        ct_sentence_add(&result->when, "; why: %s", cause.text);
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
    if (longest && result->series->worst.longest)
        ct_sentence_add(
            &result->when, ": %s",
            ct_explain_reason(analysis, result->series, result->series->worst.longest).text);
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

/* For a rule that failed: points to the event that best shows the violation, if there is one. */
static void explain_when(struct ct_rule_result *result, const struct ct_analysis *analysis)
{
    const struct ct_rule *rule = result->rule;
    const struct ct_series *series = result->series;
    enum ct_statistic statistic = rule->metric.statistic;
    bool high =
        result->value > rule->limit || (result->value == rule->limit && (rule->allowed & CT_BELOW));
    bool longest = statistic == CT_STAT_MAX || statistic == CT_STAT_JITTER ||
                   (high && statistic != CT_STAT_MIN);

    if ((rule->metric.is_count && result->value == 0) || statistic == CT_STAT_UNMATCHED ||
        (statistic == CT_STAT_CUT && series->type == CT_SERIES_FLOW))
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
        explain_worst_case(result, analysis, series, series->worst.longest);
    else
        explain_extreme(result, analysis, longest);
}

/* A span that hung until the trace ended has no duration, but may already break a limit on max. */
static const struct ct_worst_case *cut_span_over_max(const struct ct_rule *rule,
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
    const struct ct_worst_case *cut = cut_span_over_max(rule, series);

    if (cut)
        result->value = cut->duration;
    else if (!ct_metric_of_series(&rule->metric, series, &result->value))
        return false;
    compare_with_limit(result, cut);

    struct ct_sentence owner = ct_explain_owner(analysis, series);

    if (owner.length)
        ct_sentence_add(&result->how, " %s %s", series->type == CT_SERIES_COUNTER ? "in" : "on",
                        owner.text);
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
    result->when = ct_explain_loss(analysis->lost);
    explain_time(result, analysis, ", the first", first->drops.first_at);
    ct_sentence_add(&result->when, " on %s", ct_explain_thread(analysis, first->thread).text);
}

static void explain_first_crash(struct ct_rule_result *result, const struct ct_analysis *analysis)
{
    result->when = ct_explain_crash(analysis, analysis->crashes);
    result->has_time = true;
    result->time = analysis->crashes->time;
}

static void explain_first_gap(struct ct_rule_result *result, const struct ct_analysis *analysis)
{
    result->when = ct_explain_gap(analysis->gaps.kept);
    result->has_time = true;
    result->time = analysis->gaps.kept->time;
}

static void explain_worst_hazard(struct ct_rule_result *result, const struct ct_analysis *analysis)
{
    const struct ct_hazard *hazard = analysis->findings->hazards[0];

    ct_sentence_add(&result->when, "%.*s %s, ", CT_SHORT_NAME(hazard->id.span),
                    ct_describe_hazard(hazard).text);
    explain_time(result, analysis, "for the longest", hazard->id.begin);
    ct_sentence_add(&result->when, "; '" CT_PROGRAM " why' lists them");
}

static void explain_when_trace(struct ct_rule_result *result, const struct ct_analysis *analysis)
{
    enum ct_statistic statistic = result->rule->metric.statistic;
    const struct ct_series *span;

    if (statistic == CT_STAT_TRACE_DROPS)
        explain_first_drop(result, analysis);
    else if (statistic == CT_STAT_TRACE_GAPS)
        explain_first_gap(result, analysis);
    else if (statistic == CT_STAT_TRACE_CRASHES)
        explain_first_crash(result, analysis);
    else if (statistic == CT_STAT_TRACE_HAZARDS)
        explain_worst_hazard(result, analysis);
    else if (statistic == CT_STAT_TRACE_UNMATCHED)
        ct_sentence_add(&result->when, "'" CT_PROGRAM " stats --table flows' names those ends");
    else if (statistic != CT_STAT_TRACE_MISSES)
        explain_time(
            result, analysis, "the first was logged",
            analysis->first_log_at[statistic == CT_STAT_TRACE_ERRORS ? CT_ERROR : CT_WARN]);
    else if (ct_key_series(analysis, CT_SERIES_SPAN, &span, 1) && span->span.worst_miss)
        explain_worst_case(result, analysis, span, span->span.worst_miss);
}

/*
 * Any span may have a candidate loop, but a rule can name that only if it proved to be one. The
 * name of a flow's end has only the figure `unmatched`.
 */
static bool can_be_named(const struct ct_rule *rule, const struct ct_series *series)
{
    if (series->type == CT_SERIES_FLOW)
        return series->flow.has_begun || series->flow.unmatched || ct_series_is_path(series) ||
               rule->metric.statistic == CT_STAT_UNMATCHED;
    return series->type != CT_SERIES_LOOP || !series->loop.span || series->loop.repeats_at_top;
}

/* A loop of spans has its name only if no loop of frames does, and a path only if no flow does. */
static bool is_named_by(const struct ct_rule *rule, const struct ct_series *series,
                        bool second_choice)
{
    return ct_rule_names(rule, series) && can_be_named(rule, series) &&
           second_choice == (series->type == CT_SERIES_LOOP ? series->loop.span != NULL
                                                            : ct_series_is_path(series));
}

static int no_such_name(const struct ct_rule *rule, const struct ct_analysis *analysis,
                        struct ct_error *error)
{
    struct ct_sentence wanted = ct_sentence_of("%.*s", CT_STRVIEW_FORMAT(rule->name)), hint = {0};
    struct ct_nearest nearest = {.wanted = wanted.text};
    enum ct_series_type found = rule->type;

    if (rule->type == CT_SERIES_WAKE)
        return CT_FAIL(
            error, ENOENT,
            "no span with a release is called '%.*s'; CACTUS_TRACE_SCOPE_DEADLINE makes one",
            CT_SHORT_NAME(wanted.text));

    /* The rule's own type is offered first, so it wins a tie. */
    for (unsigned step = 0; step < CT_SERIES_TYPE_COUNT; step++) {
        enum ct_series_type type = (rule->type + step) % CT_SERIES_TYPE_COUNT;
        const struct ct_series_map *map = &analysis->series[type];
        const char *before = nearest.best;

        for (size_t i = 0; (rule->metric.types & CT_TYPE_BIT(type)) && i < map->count; i++)
            if (can_be_named(rule, map->all[i]))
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

    if (rule->type == CT_SERIES_FLOW && rule->metric.is_count)
        return CT_FAIL(error, ENODATA, "that figure is of a whole flow, and not of this path");
    return CT_FAIL(error, ENODATA, "%s",
                   rule->metric.statistic == CT_STAT_MISSES ? "no span of that name has a budget"
                                                            : reasons[rule->type]);
}

static int evaluate_trace(struct ct_rule_result *result, const struct ct_analysis *analysis,
                          struct ct_error *error)
{
    const bool is_hazards = result->rule->metric.statistic == CT_STAT_TRACE_HAZARDS;

    if (!ct_metric_of_trace(&result->rule->metric, analysis, &result->value))
        return CT_FAIL(
            error, ENODATA, "%s",
            is_hazards ? "hazards are only seen if every span with a deadline is on a registered "
                         "thread, with the watch library and CACTUS_TRACE_WATCH=locks,alloc,calls"
            : result->rule->metric.statistic == CT_STAT_TRACE_UNMATCHED
                ? "the trace has no flows"
                : "no span in the trace has a budget");
    compare_with_limit(result, false);
    if (is_hazards && analysis->findings->wrappers != CT_WATCH_BY_WRAPPERS)
        ct_sentence_add(&result->how, ", with only %s watched",
                        ct_watch_list(analysis->findings->wrappers).text);
    if (!result->passed && result->value > 0)
        explain_when_trace(result, analysis);
    return 0;
}

int ct_rule_evaluate(const struct ct_rule *rule, const struct ct_analysis *analysis,
                     void (*visit)(const struct ct_rule_result *result, void *context),
                     void *context, struct ct_error *error)
{
    const struct ct_series_map *map = &analysis->series[rule->type];
    struct ct_rule_result result = {.rule = rule};
    size_t named = 0, evaluated = 0;

    if (rule->metric.types == 0) {
        int code = evaluate_trace(&result, analysis, error);

        if (code)
            return code;
        if (visit)
            visit(&result, context);
        return 0;
    }
    for (int pass = 0; pass < 2 && named == 0; pass++) {
        for (size_t i = 0; i < map->count; i++) {
            if (!is_named_by(rule, map->all[i], pass == 1))
                continue;
            named++;
            result = (struct ct_rule_result){.rule = rule, .series = map->all[i]};
            if (!evaluate_series(&result, analysis))
                continue;
            evaluated++;
            if (visit)
                visit(&result, context);
        }
    }
    if (named == 0)
        return no_such_name(rule, analysis, error);
    return evaluated ? 0 : nothing_to_measure(rule, error);
}
