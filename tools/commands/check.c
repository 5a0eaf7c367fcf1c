/* `cactus-trace check`: evaluates rules on a trace, and gives the outcome as its exit status. */
#include <math.h>

#include "analysis/analyse.h"
#include "analysis/crashes.h"
#include "analysis/sections.h"
#include "cli/status.h"
#include "cli/subcommand.h"
#include "cli/xalloc.h"
#include "rules/evaluate.h"
#include "rules/implied.h"
#include "rules/rules_file.h"

static struct ct_interval interval;
static struct ct_style_options styles;
static const char *rules_path;

struct check {
    struct ct_rule *rules;
    struct ct_strview *names; /* of the rules, for the analysis to pin */
    size_t count, rule_capacity, name_capacity;
    bool any_failed, any_unmatched;
    struct ct_table table; /* for CSV and JSON */
};

static void add_rule(const struct ct_rule *rule, void *context)
{
    struct check *check = context;

    CT_XRESERVE(check->rules, check->rule_capacity, check->count + 1);
    CT_XRESERVE(check->names, check->name_capacity, check->count + 1);
    check->names[check->count] = rule->name;
    check->rules[check->count++] = *rule;
}

static int add_rules(struct check *check, const struct ct_arguments *operands,
                     struct ct_error *error)
{
    int code = rules_path ? ct_rules_file_read(rules_path, add_rule, check, error) : 0;
    struct ct_rule rule;

    for (size_t i = 1; i < operands->count && code == 0; i++)
        if ((code = ct_rule_parse(&rule, ct_strview(operands->items[i]), error)) == 0)
            add_rule(&rule, check);
    if (code == 0 && check->count == 0)
        return CT_FAIL_USAGE(error, "no rule given, such as 'tick p99 < 200us'");
    return code;
}

static struct ct_cell number_cell(long double value)
{
    bool whole = value == floorl(value) && value >= INT64_MIN && value <= UINT64_MAX;

    return ct_sample_cell((struct ct_counter_sample){.value = value, .real = !whole});
}

static void put_row(struct check *check, const struct ct_rule_result *result, const char *outcome)
{
    struct ct_table *table = &check->table;
    const struct ct_rule *rule = result->rule;
    struct ct_sentence message = ct_sentence_of("%s%s%s", result->how.text,
                                                result->when.length ? "; " : "", result->when.text);

    ct_table_put(table, "rule", NULL, ct_bytes_cell(rule->text.text, rule->text.length));
    ct_table_put(table, "result", NULL, ct_text_cell(outcome));
    ct_table_put(table, "value", NULL,
                 ct_cell_if(!isnan(result->value), number_cell(result->value)));
    ct_table_put(table, "limit", NULL, number_cell(rule->limit));
    ct_table_put(table, "at_ns", NULL,
                 ct_cell_if(result->has_time, CT_UINT_CELL(TIME, result->time)));
    ct_table_put(table, "message", NULL, ct_text_cell(message.text));
    ct_table_end_row(table);
}

static void print_result(const struct ct_rule_result *result, void *context)
{
    struct check *check = context;
    struct ct_sentence line =
        ct_sentence_of("%.*s: %s", CT_STRVIEW_FORMAT(result->rule->text), result->how.text);

    check->any_failed |= !result->passed;
    if (check->table.style != CT_STYLE_TEXT) {
        put_row(check, result, result->passed ? "pass" : "fail");
        return;
    }
    ct_print_line(stdout, result->passed ? "pass  " : "FAIL  ", &line);
    if (result->when.length)
        ct_print_line(stdout, "      ", &result->when);
}

static void evaluate(struct check *check, const struct ct_rule *rule,
                     const struct ct_analysis *analysis)
{
    struct ct_rule_result unmatched = {.rule = rule, .value = NAN};
    struct ct_error error;

    if (ct_rule_evaluate(rule, analysis, print_result, check, &error) == 0)
        return;
    check->any_unmatched = true;
    ct_cli_flush_stdout(); /* keeps the message in order with the results */
    ct_cli_fail("rule '%.*s' matches nothing: %s", CT_STRVIEW_FORMAT(rule->text), error.text);
    ct_sentence_add(&unmatched.how, "%s", error.text);
    if (check->table.style != CT_STYLE_TEXT)
        put_row(check, &unmatched, "error");
}

/* Returns the exit status. */
static int evaluate_all(struct check *check, const struct ct_analysis *analysis)
{
    const struct ct_implied_rules implied =
        ct_implied_rules_broken(check->rules, check->count, analysis);
    const bool text = check->table.style == CT_STYLE_TEXT;

    if (text) {
        ct_gaps_print(stdout, &analysis->gaps, false);
        ct_crashes_print(stdout, analysis);
    } else {
        ct_gaps_warn(&analysis->gaps, NULL);
        ct_crashes_warn(analysis);
    }
    for (size_t i = 0; i < implied.count; i++) {
        evaluate(check, &implied.items[i].rule, analysis);
        if (text)
            printf("      %s\n", implied.items[i].advice);
    }
    for (size_t i = 0; i < check->count; i++)
        evaluate(check, &check->rules[i], analysis);
    if (!text)
        ct_table_finish(&check->table);
    return check->any_unmatched ? CT_EXIT_USAGE : check->any_failed ? CT_EXIT_FAILED : CT_EXIT_OK;
}

static int run(const struct ct_arguments *operands, struct ct_error *error)
{
    struct check check = {.table.out = stdout};
    struct ct_analysis *analysis = NULL;
    int code = ct_style_choose(&styles, &check.table.style, error);

    if (code == 0)
        code = add_rules(&check, operands, error);

    struct ct_analysis_options options = {.pinned = check.names, .pinned_count = check.count};

    if (code == 0)
        code = ct_analyse_file(&analysis, operands->items[0], &interval, &options, error);
    if (code == 0)
        code = evaluate_all(&check, analysis);
    ct_analysis_free(analysis);
    ct_free(check.rules);
    ct_free(check.names);
    return code;
}

CT_SUBCOMMAND(
        .name = "check", .summary = "fail unless a trace keeps to rules such as 'tick p99 < 200us'",
        .usage = "[OPTION]... FILE RULE...",
        .description =
            "Holds a trace to each RULE, and says by how much and when it was broken. The exit "
            "status is 0 if all hold, 1 if one fails, and 2 if one is malformed or matches "
            "nothing, or the trace cannot be read.\n\n"
            "A rule is a name, a figure, one of < <= == != >= >, and a limit. The figures are:\n\n"
            "  NAME          count total self min mean pN max misses cut\n"
            "  loop:NAME     count period jitter min mean pN max\n"
            "                wake_min wake_mean wake_pN wake_max\n"
            "  flow:NAME     count min mean pN max unfinished unmatched cut\n"
            "  flow:A->B     count min mean pN max, from the marker A to the marker B\n"
            "  counter:NAME  count min mean max last\n"
            "  instant:NAME  count\n"
            "  with no name  drops gaps crashes misses unmatched hazards errors warnings\n\n"
            "pN is any percentile, such as p99.9. Times need a unit. A trace that dropped events, "
            "is incomplete or did not end cleanly fails, unless a rule on drops, gaps or crashes "
            "allows that.",
        .examples = "cactus-trace check run.ctrace 'tick p99.9 < 200us' 'misses == 0'\n"
                    "cactus-trace check run.ctrace --from 1s 'loop:control jitter < 20us'\n"
                    "cactus-trace check run.ctrace --rules timing.rules",
        .options = CT_OPTIONS({"rules", 0, CT_OPTION_PATH, &rules_path, "FILE",
                               .help = "also the rules in FILE, one a line; # starts a comment"},
                              CT_STYLE_OPTIONS(styles), CT_SYMBOLS_OPTION,
                              CT_INTERVAL_OPTIONS(interval)),
        .min_operands = 1, .max_operands = CT_ANY_NUMBER, .error_status = CT_EXIT_USAGE,
        .run = run);
