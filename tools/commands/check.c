#include <math.h>

#include "analysis/sections.h"
#include "cli/status.h"
#include "input/input.h"
#include "rules/rule.h"

#define RULES_FILE_MAX CT_MIB
#define NO_DROPS "drops == 0"

static struct ct_interval interval;
static struct ct_style_options styles;
static const char *rules_path;

struct check {
    struct ct_rule *rules;
    size_t count, capacity;
    struct ct_strview *names;
    char *file_text;
    bool drops_implied;
    struct ct_table table;
    size_t failed, undecided;
    bool rule_failed;
    struct ct_error error;
};

static int add_rule(struct check *check, struct ct_strview text)
{
    if (!CT_RESERVE(check->rules, check->capacity, check->count + 1))
        return CT_FAIL_MEMORY(&check->error);
    return ct_rule_parse(&check->rules[check->count++], text, &check->error);
}

static int read_rules_file(struct check *check, size_t *length)
{
    FILE *file = fopen(rules_path, "re");

    if (!file)
        return CT_FAIL_ERRNO(&check->error, "cannot open %s", rules_path);
    check->file_text = ct_alloc(RULES_FILE_MAX + 1);
    *length = check->file_text ? fread(check->file_text, 1, RULES_FILE_MAX + 1, file) : 0;

    int code = ferror(file) ? CT_FAIL_ERRNO(&check->error, "cannot read %s", rules_path) : 0;

    fclose(file);
    if (!check->file_text)
        return CT_FAIL_MEMORY(&check->error);
    if (*length > RULES_FILE_MAX || memchr(check->file_text, 0, *length))
        return CT_FAIL(&check->error, EINVAL, "%s is not text of at most 1 MiB", rules_path);
    return code;
}

static int add_rules_of_file(struct check *check)
{
    size_t length = 0;
    int code = read_rules_file(check, &length);
    struct ct_strview rest = {check->file_text, length};

    if (code == 0 && strncmp(rest.text, "\xEF\xBB\xBF", 3) == 0)
        rest = (struct ct_strview){rest.text + 3, rest.length - 3};
    while (code == 0 && rest.length) {
        struct ct_strview line = ct_strview_split(&rest, '\n');

        if (line.length && *line.text != '#')
            code = add_rule(check, line);
    }
    return code;
}

static int gather_rules(struct check *check, const struct ct_arguments *operands)
{
    int code = rules_path ? add_rules_of_file(check) : 0;

    for (size_t i = 1; i < operands->count && code == 0; i++)
        code = add_rule(check, ct_strview(operands->items[i]));
    if (code)
        return code;
    if (check->count == 0)
        return CT_FAIL_USAGE(&check->error, "no rule given, such as 'tick p99 < 200us'");
    if (!(check->names = ct_alloc(check->count * sizeof *check->names)))
        return CT_FAIL_MEMORY(&check->error);
    check->drops_implied = true;
    for (size_t i = 0; i < check->count; i++) {
        check->names[i] = check->rules[i].name;
        check->drops_implied &= check->rules[i].metric.statistic != CT_STAT_TRACE_DROPS;
    }
    return 0;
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
    struct ct_sentence message = {0};

    ct_sentence_add(&message, "%s%s%s", result->how.text, result->when.length ? "; " : "",
                    result->when.text);
    ct_table_put(table, "rule", NULL, ct_bytes_cell(rule->text.text, rule->text.length));
    ct_table_put(table, "result", NULL, ct_text_cell(outcome));
    ct_table_put(table, "value", NULL,
                 ct_cell_if(!isnan(result->value), number_cell(result->value)));
    ct_table_put(table, "limit", NULL, number_cell(rule->limit));
    ct_table_put(table, "at_ns", NULL, ct_cell_if(result->has_time, CT_WHOLE(TIME, result->time)));
    ct_table_put(table, "message", NULL, ct_text_cell(message.text));
    ct_table_end_row(table);
}

static void tell(const struct ct_rule_result *result, void *context)
{
    struct check *check = context;
    struct ct_sentence line = {0};

    check->rule_failed |= !result->passed;
    if (check->table.style != CT_STYLE_TEXT) {
        put_row(check, result, result->passed ? "pass" : "fail");
        return;
    }
    ct_sentence_add(&line, "%.*s: %s", CT_STRVIEW_FORMAT(result->rule->text), result->how.text);
    ct_print_line(stdout, result->passed ? "pass  " : "FAIL  ", &line);
    if (result->when.length)
        ct_print_line(stdout, "      ", &result->when);
}

static void judge(struct check *check, const struct ct_rule *rule,
                  const struct ct_analysis *analysis)
{
    struct ct_rule_result undecided = {.rule = rule, .value = NAN};
    struct ct_error error;

    check->rule_failed = false;
    if (ct_rule_evaluate(rule, analysis, tell, check, &error) == 0) {
        check->failed += check->rule_failed;
        return;
    }
    check->undecided++;
    ct_cli_flush_stdout();
    ct_cli_fail("rule '%.*s' matches nothing: %s", CT_STRVIEW_FORMAT(rule->text), error.text);
    ct_sentence_add(&undecided.how, "%s", error.text);
    if (check->table.style != CT_STYLE_TEXT)
        put_row(check, &undecided, "error");
}

static int judge_all(struct check *check, const struct ct_analysis *analysis)
{
    bool text = check->table.style == CT_STYLE_TEXT;

    if (check->drops_implied && (analysis->lost.spans || analysis->lost.events)) {
        int code = add_rule(check, ct_strview(NO_DROPS));

        if (code)
            return code;
        judge(check, &check->rules[--check->count], analysis);
        if (text)
            puts("      what was dropped may have broken a rule; 'drops <= N' allows some");
    }
    for (size_t i = 0; i < check->count; i++)
        judge(check, &check->rules[i], analysis);
    if (text)
        return 0;

    int code = ct_table_finish(&check->table, &check->error);

    fputs(check->table.style == CT_STYLE_JSON ? "\n" : "", stdout);
    return code;
}

static int run(const struct ct_arguments *operands)
{
    struct check check = {.table.out = stdout};
    struct ct_analysis *analysis = NULL;
    int code = ct_style_choose(&styles, &check.table.style, &check.error);

    if (code == 0)
        code = gather_rules(&check, operands);

    struct ct_analysis_options options = {.pinned = check.names, .pinned_count = check.count};

    if (code == 0)
        code = ct_analyse_file(&analysis, operands->items[0], &interval, &options, &check.error);
    if (code == 0)
        code = judge_all(&check, analysis);
    ct_analysis_free(analysis);
    ct_free(check.rules);
    ct_free(check.names);
    ct_free(check.file_text);
    if (ct_cli_status(code, &check.error) != CT_EXIT_OK || check.undecided)
        return CT_EXIT_USAGE;
    return check.failed ? CT_EXIT_FAILED : CT_EXIT_OK;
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
            "  flow:NAME     count min mean pN max unfinished\n"
            "  counter:NAME  count min mean max last\n"
            "  instant:NAME  count\n"
            "  with no name  drops misses errors warnings\n\n"
            "pN is any percentile, such as p99.9. Times need a unit. A trace that dropped events "
            "fails, unless a rule on drops allows them.",
        .examples = "cactus-trace check run.ctrace 'tick p99.9 < 200us' 'misses == 0'\n"
                    "cactus-trace check run.ctrace --from 1s 'loop:control jitter < 20us'\n"
                    "cactus-trace check run.ctrace --rules timing.rules",
        .options =
            CT_OPTIONS({.name = "rules",
                        .kind = CT_OPTION_PATH,
                        .target = &rules_path,
                        .value = "FILE",
                        .help = "also the rules in FILE, one a line; # starts a comment line"},
                       CT_STYLE_OPTIONS(styles), CT_INTERVAL_OPTIONS(interval)),
        .min_operands = 1, .max_operands = CT_ANY_NUMBER, .run = run);
