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

static struct ct_short_text say_amount(const struct ct_rule *rule, long double value)
{
    struct ct_short_text phrase;

    if (rule->measure.is_count)
        return ct_format_count(value < UINT64_MAX ? (uint64_t)value : UINT64_MAX);
    if (rule->subject != CT_OF_COUNTER)
        return ct_format_duration((uint64_t)value);
    snprintf(phrase.text, sizeof phrase.text,
             value == floorl(value) && fabsl(value) < 1e20L ? "%.0Lf" : "%.9Lg", value);
    return phrase;
}

static void say_how(struct ct_verdict *verdict, bool at_least)
{
    const struct ct_rule *rule = verdict->rule;
    long double off = fabsl(verdict->value - rule->limit);
    double share = (double)(100 * off / fabsl(rule->limit));

    ct_sentence_add(&verdict->how, "is %s%s", at_least ? "at least " : "",
                    isnan(verdict->value) ? "NaN" : say_amount(rule, verdict->value).text);
    if (verdict->passed || isnan(off))
        return;
    if (off == 0) {
        ct_sentence_add(&verdict->how, ", right at the limit");
        return;
    }
    ct_sentence_add(&verdict->how, ", %s ", say_amount(rule, off).text);
    if (isfinite(share) && share >= 0.05 && share < 1e9)
        ct_sentence_add(&verdict->how, "(%.*f%%) ", share < 100, share);
    ct_sentence_add(&verdict->how, "%s", verdict->value > rule->limit ? "over" : "under");
}

static void say_at(struct ct_verdict *verdict, const struct ct_analysis *analysis, const char *what,
                   uint64_t time)
{
    ct_sentence_add(&verdict->when, "%s at %s", what, ct_format_time(time, analysis->origin).text);
    verdict->has_time = true;
    verdict->time = time;
}

static void say_worst(struct ct_verdict *verdict, const struct ct_analysis *analysis,
                      const struct ct_series *span, const struct ct_case *it)
{
    ct_sentence_add(&verdict->when, "the worst %.*s ", CT_SHORT_NAME(span->name));
    ct_explain_case(&verdict->when, analysis, it);
    ct_sentence_add(&verdict->when, "%s: ", it->cut ? ", and was cut" : "");
    ct_explain_reason(&verdict->when, span, it);
    verdict->has_time = true;
    verdict->time = it->start;
}

static void say_extreme(struct ct_verdict *verdict, const struct ct_analysis *analysis,
                        bool longest)
{
    const struct ct_histogram *values = &verdict->series->values;

    ct_sentence_add(&verdict->when, "the %s %s, %s, ", longest ? "longest" : "shortest",
                    verdict->series->subject == CT_OF_LOOP
                        ? "period"
                        : ct_subject_name(verdict->series->subject),
                    ct_format_duration(longest ? values->max : values->min).text);
    say_at(verdict, analysis, "began", longest ? values->max_at : values->min_at);
}

static void say_when_counter(struct ct_verdict *verdict, const struct ct_analysis *analysis,
                             bool high)
{
    const struct ct_counter_figures *counter = &verdict->series->counter;
    enum ct_statistic figure = verdict->rule->measure.figure;

    if (counter->nans)
        say_at(verdict, analysis, "it was first NaN", counter->first_nan_at);
    else if (figure == CT_LAST)
        say_at(verdict, analysis, "it was last set", counter->last.time);
    else if (figure == CT_MAXIMUM || (figure == CT_MEAN && high))
        say_at(verdict, analysis, "it was highest", counter->max.time);
    else
        say_at(verdict, analysis, "it was lowest", counter->min.time);
}

static void say_when(struct ct_verdict *verdict, const struct ct_analysis *analysis)
{
    const struct ct_rule *rule = verdict->rule;
    const struct ct_series *series = verdict->series;
    enum ct_statistic figure = rule->measure.figure;
    bool high = verdict->value > rule->limit ||
                (verdict->value == rule->limit && (rule->allowed & CT_BELOW));
    bool longest = figure == CT_MAXIMUM || figure == CT_JITTER || (high && figure != CT_MINIMUM);

    if (rule->measure.is_count && verdict->value == 0)
        return;
    if (figure == CT_MISSES || figure == CT_CUT_COUNT)
        say_worst(verdict, analysis, series,
                  figure == CT_MISSES ? series->span.worst_miss : series->span.longest_cut);
    else if (figure == CT_UNFINISHED)
        say_at(verdict, analysis, "the first of them began", series->flow.first_unfinished_at);
    else if (series->subject == CT_OF_INSTANT)
        say_at(verdict, analysis, "the first was", series->instant.first_at);
    else if (figure == CT_COUNT_OF)
        return;
    else if (series->subject == CT_OF_COUNTER)
        say_when_counter(verdict, analysis, high);
    else if (series->subject == CT_OF_SPAN && longest)
        say_worst(verdict, analysis, series, series->span.worst);
    else
        say_extreme(verdict, analysis, longest);
}

/* A span that hung until the trace ended has no duration, but it did break a limit on the maximum.
 */
static const struct ct_case *offending_cut(const struct ct_rule *rule,
                                           const struct ct_series *series)
{
    const struct ct_case *cut = series->subject == CT_OF_SPAN ? series->span.longest_cut : NULL;

    return cut && rule->measure.figure == CT_MAXIMUM && cut->duration > series->values.max &&
                   cut->duration >= rule->limit && !holds(rule, cut->duration)
               ? cut
               : NULL;
}

static bool judge_series(struct ct_verdict *verdict, const struct ct_analysis *analysis)
{
    const struct ct_rule *rule = verdict->rule;
    const struct ct_series *series = verdict->series;
    const struct ct_case *cut = offending_cut(rule, series);

    if (cut)
        verdict->value = cut->duration;
    else if (!ct_measure_of(&rule->measure, series, &verdict->value))
        return false;
    verdict->passed = holds(rule, verdict->value);
    say_how(verdict, cut);
    if (series->subject == CT_OF_LOOP) {
        ct_sentence_add(&verdict->how, " on ");
        ct_explain_place(&verdict->how, analysis, series->place);
    } else if (series->subject == CT_OF_COUNTER && analysis->several_processes) {
        ct_sentence_add(&verdict->how, " in ");
        ct_explain_process(&verdict->how, series->place);
    }
    if (cut)
        say_worst(verdict, analysis, series, cut);
    else if (!verdict->passed)
        say_when(verdict, analysis);
    return true;
}

static void say_first_drop(struct ct_verdict *verdict, const struct ct_analysis *analysis)
{
    const struct ct_catalog *drops = &analysis->of[CT_OF_DROPS];
    const struct ct_series *first = drops->all[0];

    for (size_t i = 1; i < drops->count; i++)
        if (drops->all[i]->drops.first_at < first->drops.first_at)
            first = drops->all[i];
    ct_explain_loss(&verdict->when, &analysis->lost);
    say_at(verdict, analysis, ", the first", first->drops.first_at);
    ct_sentence_add(&verdict->when, " on ");
    ct_explain_place(&verdict->when, analysis, first->place);
}

static void say_when_trace(struct ct_verdict *verdict, const struct ct_analysis *analysis)
{
    enum ct_statistic figure = verdict->rule->measure.figure;
    const struct ct_series *span;

    if (figure == CT_ALL_DROPS)
        say_first_drop(verdict, analysis);
    else if (figure != CT_ALL_MISSES)
        say_at(verdict, analysis, "the first was logged",
               analysis->first_log_at[figure == CT_ALL_ERRORS ? CT_ERROR : CT_WARN]);
    else if (ct_analysis_headlines(analysis, &span, 1) && span->span.worst_miss)
        say_worst(verdict, analysis, span, span->span.worst_miss);
}

/* A loop of spans stands in only where no loop of frames has the name. */
static bool is_about(const struct ct_rule *rule, const struct ct_series *series, bool frames)
{
    return ct_same_name(ct_series_name(series), rule->name) &&
           (series->subject != CT_OF_LOOP ||
            (frames ? !series->loop.span : series->loop.span && series->loop.valid));
}

static bool can_be_named(const struct ct_series *series)
{
    return series->subject != CT_OF_LOOP || !series->loop.span || series->loop.valid;
}

static int no_such_name(const struct ct_rule *rule, const struct ct_analysis *analysis,
                        struct ct_error *error)
{
    struct ct_sentence wanted = {0}, hint = {0};
    struct ct_nearest nearest = {.wanted = wanted.text};
    enum ct_subject found = rule->subject;

    ct_sentence_add(&wanted, "%.*s", CT_STRVIEW_FORMAT(rule->name));
    /* Its own kind is offered first, and so wins a tie. */
    for (unsigned step = 0; step < CT_SUBJECT_COUNT; step++) {
        enum ct_subject subject = (rule->subject + step) % CT_SUBJECT_COUNT;
        const struct ct_catalog *catalog = &analysis->of[subject];
        const char *before = nearest.best;

        for (size_t i = 0; (rule->measure.subjects & CT_ABOUT(subject)) && i < catalog->count; i++)
            if (can_be_named(catalog->all[i]))
                ct_nearest_offer(&nearest, catalog->all[i]->name);
        found = nearest.best != before ? subject : found;
    }
    if (!nearest.best)
        ct_sentence_add(&hint, "the trace has no %ss", ct_subject_name(found));
    else if (found == CT_OF_SPAN && rule->subject == CT_OF_SPAN)
        ct_sentence_add(&hint, "did you mean '%.*s'?", CT_SHORT_NAME(nearest.best));
    else
        ct_sentence_add(&hint, "did you mean '%s:%.*s'?", ct_subject_name(found),
                        CT_SHORT_NAME(nearest.best));
    return CT_FAIL(error, ENOENT, "no %s is called '%.*s'; %s", ct_subject_name(rule->subject),
                   CT_SHORT_NAME(wanted.text), hint.text);
}

static int nothing_to_measure(const struct ct_rule *rule, struct ct_error *error)
{
    static const char *const reasons[CT_SUBJECT_COUNT] = {
        [CT_OF_SPAN] = "every span of that name was cut",
        [CT_OF_LOOP] = "the loop has no whole period",
        [CT_OF_FLOW] = "no flow that begins under that name was finished",
    };

    return CT_FAIL(error, ENODATA, "%s",
                   rule->measure.figure == CT_MISSES ? "no span of that name has a budget"
                                                     : reasons[rule->subject]);
}

int ct_rule_judge(const struct ct_rule *rule, const struct ct_analysis *analysis,
                  void (*visit)(const struct ct_verdict *verdict, void *context), void *context,
                  struct ct_error *error)
{
    const struct ct_catalog *catalog = &analysis->of[rule->subject];
    struct ct_verdict verdict = {.rule = rule};
    size_t named = 0, judged = 0;

    if (rule->measure.subjects == 0) {
        if (!ct_measure_of_trace(&rule->measure, analysis, &verdict.value))
            return CT_FAIL(error, ENODATA, "no span in the trace has a budget");
        verdict.passed = holds(rule, verdict.value);
        say_how(&verdict, false);
        if (!verdict.passed && verdict.value > 0)
            say_when_trace(&verdict, analysis);
        visit(&verdict, context);
        return 0;
    }
    for (int frames = 1; frames >= 0 && named == 0; frames--) {
        for (size_t i = 0; i < catalog->count; i++) {
            if (!is_about(rule, catalog->all[i], frames))
                continue;
            named++;
            verdict = (struct ct_verdict){.rule = rule, .series = catalog->all[i]};
            if (judge_series(&verdict, analysis)) {
                visit(&verdict, context);
                judged++;
            }
        }
    }
    if (named == 0)
        return no_such_name(rule, analysis, error);
    return judged ? 0 : nothing_to_measure(rule, error);
}
