/* `cactus-trace diff`: compares two runs, and enforces limits on how much the second may add. */
#include <math.h>

#include "analysis/analyse.h"
#include "analysis/crashes.h"
#include "analysis/explain.h"
#include "analysis/full_tables.h"
#include "analysis/series_pairs.h"
#include "cli/status.h"
#include "cli/subcommand.h"
#include "rules/evaluate.h"
#include "rules/implied.h"

#define LIMITS_MAX 64

static struct ct_interval interval;
static struct ct_style_options styles;
static struct ct_arguments limit_texts;
static const char *only_table;
static uint64_t top = CT_TOP_DEFAULT;

static const enum ct_section_id compared[] = {CT_SECTION_SPANS, CT_SECTION_LOOPS, CT_SECTION_FLOWS,
                                              CT_SECTION_PATHS};

struct diff {
    struct ct_analysis *runs[2];
    enum ct_style style;
    struct ct_rule limits[LIMITS_MAX]; /* one with an empty name is for every span */
    bool exceeded;
};

/* One metric of a pair of series, in runs A and B. */
struct change {
    long double a, b;
    bool has_a, has_b;
    double percent; /* NaN unless both runs have a value; infinite if it grew from 0 */
};

static struct change change_of(const struct ct_series_pair *pair, const struct ct_metric *metric)
{
    struct change change = {.percent = NAN};

    change.has_a = pair->a && ct_metric_of_series(metric, pair->a, &change.a);
    change.has_b = pair->b && ct_metric_of_series(metric, pair->b, &change.b);
    if (change.has_a && change.has_b)
        change.percent =
            change.a == change.b ? 0 : (double)(100 * (change.b - change.a) / change.a);
    return change;
}

/* The cells of one metric: A, B and the change. People see them only if there is a `heading`. */
static void put_change(struct ct_table *table, const struct ct_series_pair *pair,
                       const char *metric_name, const char *key, const char *heading)
{
    struct ct_metric metric;

    ct_metric_parse(ct_strview(metric_name), false, &metric);

    struct change change = change_of(pair, &metric);
    enum ct_cell_kind kind = metric.is_count ? CT_CELL_COUNT : CT_CELL_DURATION;
    const char *unit = metric.is_count ? "" : "_ns";

    ct_table_put(
        table, ct_sentence_of("a_%s%s", key, unit).text,
        heading ? ct_sentence_of("%s A", heading).text : NULL,
        ct_cell_if(change.has_a, (struct ct_cell){.kind = kind, .whole = (uint64_t)change.a}));
    ct_table_put(
        table, ct_sentence_of("b_%s%s", key, unit).text, heading ? "B" : NULL,
        ct_cell_if(change.has_b, (struct ct_cell){.kind = kind, .whole = (uint64_t)change.b}));
    if (!metric.is_count)
        ct_table_put(table, ct_sentence_of("%s_change_percent", key).text,
                     heading ? "change" : NULL,
                     ct_cell_if(isfinite(change.percent),
                                CT_REAL_CELL(CHANGE, round(change.percent * 1000) / 1000)));
}

static void put_pair(struct ct_table *table, enum ct_series_type type,
                     const struct ct_series_pair *pair)
{
    const struct ct_series *either = pair->b ? pair->b : pair->a;

    ct_table_put(table, "name",
                 either && ct_series_is_path(either) ? "path" : ct_series_type_name(type),
                 either ? ct_bytes_cell(either->name, either->length) : CT_EMPTY_CELL);
    if (type == CT_SERIES_LOOP)
        ct_table_put(table, "thread", "thread",
                     either ? ct_text_cell(either->thread->name) : CT_EMPTY_CELL);
    ct_table_put(table, "only_in", "only in",
                 ct_cell_if(!pair->a || !pair->b, ct_text_cell(pair->a ? "A" : "B")));
    put_change(table, pair, "count", "count", "count");
    if (type == CT_SERIES_SPAN) {
        put_change(table, pair, "total", "total", NULL);
        put_change(table, pair, "self", "self", NULL);
    }
    put_change(table, pair, "mean", "mean", NULL);
    put_change(table, pair, "p50", "p50", type == CT_SERIES_LOOP ? "period" : "p50");
    if (type == CT_SERIES_LOOP)
        put_change(table, pair, "jitter", "jitter", "jitter");
    put_change(table, pair, "p99", "p99", type == CT_SERIES_LOOP ? NULL : "p99");
    put_change(table, pair, "p99.9", "p999", NULL);
    put_change(table, pair, "max", "max", "max");
}

/* `alone` means that it is the only table, and so has no title and no indent. */
static void print_pairs(const struct diff *diff, const struct ct_section *section, bool alone)
{
    struct ct_table table = {
        .out = stdout, .style = diff->style, .hide_empty = true, .indent = alone ? 0 : 2};
    bool text = diff->style == CT_STYLE_TEXT;
    struct ct_series_pairs pairs = ct_series_pairs_match(section, diff->runs[0], diff->runs[1]);
    size_t shown = ct_table_top(&table, top, pairs.count);

    if (text && !alone && shown)
        printf("\n%s\n", section->title);
    if (diff->style == CT_STYLE_CSV) {
        put_pair(&table, section->type, &(struct ct_series_pair){0});
        ct_table_drop_row(&table);
    }
    for (size_t i = 0; i < shown; i++) {
        put_pair(&table, section->type, &pairs.all[i]);
        ct_table_end_row(&table);
    }
    ct_table_finish(&table);
    ct_table_print_omitted(&table, pairs.count - shown);
    ct_free(pairs.all);
}

static void print(const struct diff *diff, const struct ct_arguments *paths)
{
    bool json = diff->style == CT_STYLE_JSON;
    if (only_table || diff->style == CT_STYLE_CSV) {
        print_pairs(diff, ct_section_named(only_table ? only_table : "spans"), true);
        return;
    }
    for (size_t i = 0; i < 2 && !json; i++) {
        struct ct_sentence line =
            ct_sentence_of("%s: %s", paths->items[i], ct_explain_extent(diff->runs[i]).text);

        ct_print_line(stdout, i ? "B  " : "A  ", &line);
    }
    for (size_t i = 0; i < CT_COUNT(compared); i++) {
        if (json)
            printf("%s\n  \"%s\": ", i ? "," : "{", ct_sections[compared[i]].key);
        print_pairs(diff, &ct_sections[compared[i]], false);
    }
    fputs(json ? "\n}\n" : "", stdout);
}

static void report_excess(const struct ct_rule *limit, const char *text,
                          const struct ct_series_pair *pair, struct change change)
{
    struct ct_short_text (*format)(uint64_t) =
        limit->metric.is_count ? ct_format_count : ct_format_duration;
    struct ct_sentence growth = {0};

    if (isfinite(change.percent))
        ct_sentence_add(&growth, " (%s)", ct_format_change(change.percent).text);
    ct_cli_fail("'%s' is exceeded: %.*s went from %s to %s%s", text, CT_SHORT_NAME(pair->b->name),
                format((uint64_t)change.a).text, format((uint64_t)change.b).text, growth.text);
}

/* Evaluates the limit as a rule, whose error says why it matches nothing and suggests a name. */
static int explain_no_match(const struct diff *diff, const struct ct_rule *limit, const char *text,
                            struct ct_error *error)
{
    struct ct_error why;

    for (size_t i = 0; i < 2 && limit->name.length; i++)
        if (ct_rule_evaluate(limit, diff->runs[i], NULL, NULL, &why))
            return CT_FAIL(error, ENOENT, "--limit '%s' matches nothing in %c: %s", text, "AB"[i],
                           why.text);
    return CT_FAIL(error, ENOENT, "--limit '%s' matches nothing that both runs have", text);
}

static uint64_t any_flow_or_path(const struct ct_series *series)
{
    return series->values.count + series->flow.has_begun;
}

/* `text` is the limit as it was typed. */
static int enforce(struct diff *diff, const struct ct_rule *limit, const char *text,
                   struct ct_error *error)
{
    enum ct_section_id id = limit->type == CT_SERIES_LOOP   ? CT_SECTION_LOOPS
                            : limit->type == CT_SERIES_FLOW ? CT_SECTION_FLOWS
                                                            : CT_SECTION_SPANS;
    struct ct_section section = ct_sections[id];
    size_t matched = 0;

    if (id == CT_SECTION_LOOPS && limit->name.length)
        section.weight = ct_weight_of_any_loop;
    if (id == CT_SECTION_FLOWS && limit->name.length)
        section.weight = any_flow_or_path;

    struct ct_series_pairs pairs = ct_series_pairs_match(&section, diff->runs[0], diff->runs[1]);

    for (size_t i = 0; i < pairs.count; i++) {
        const struct ct_series_pair *pair = &pairs.all[i];
        struct change change = change_of(pair, &limit->metric);

        if (!change.has_a || !change.has_b ||
            (limit->name.length && !ct_rule_names(limit, pair->b)))
            continue;
        matched++;
        if (change.percent > (double)limit->limit) {
            report_excess(limit, text, pair, change);
            diff->exceeded = true;
        }
    }
    ct_free(pairs.all);
    return matched ? 0 : explain_no_match(diff, limit, text, error);
}

/* A rule about the whole of one run. */
struct trace_rule {
    struct diff *diff;
    const char *path, *advice;
};

static void report_if_broken(const struct ct_rule_result *result, void *context)
{
    const struct trace_rule *rule = context;

    if (result->passed)
        return;
    rule->diff->exceeded = true;
    ct_cli_fail("%s breaks '%.*s': it %s%s%s", rule->path, CT_STRVIEW_FORMAT(result->rule->text),
                result->how.text, *rule->advice ? "; " : "", rule->advice);
}

/* The rules about the whole trace: those among the limits, and those that any limit implies. */
static int enforce_on_run(struct diff *diff, const struct ct_analysis *run, const char *path,
                          struct ct_error *error)
{
    const struct ct_implied_rules implied =
        ct_implied_rules_broken(diff->limits, limit_texts.count, run);
    int code = 0;

    for (size_t i = 0; i < implied.count && code == 0; i++)
        code = ct_rule_evaluate(&implied.items[i].rule, run, report_if_broken,
                                &(struct trace_rule){diff, path, implied.items[i].advice}, error);
    for (size_t i = 0; i < limit_texts.count && code == 0; i++)
        if (diff->limits[i].metric.types == 0)
            code = ct_rule_evaluate(&diff->limits[i], run, report_if_broken,
                                    &(struct trace_rule){diff, path, ""}, error);
    return code ? CT_FAIL(error, -code, "%s: %s", path, error->text) : 0;
}

static int enforce_all(struct diff *diff, const struct ct_arguments *paths, struct ct_error *error)
{
    int code = 0;

    for (size_t i = 0; i < 2 && limit_texts.count && code == 0; i++)
        code = enforce_on_run(diff, diff->runs[i], paths->items[i], error);
    for (size_t i = 0; i < limit_texts.count && code == 0; i++)
        if (diff->limits[i].metric.types)
            code = enforce(diff, &diff->limits[i], limit_texts.items[i], error);
    return code;
}

static void warn_of_missing_data(const struct ct_analysis *run, const char *path)
{
    ct_gaps_warn(&run->gaps, path);
    ct_crashes_warn(run);
    if (ct_analysis_has_drops(run))
        ct_cli_warn("%s: %s" CT_NOT_COUNTED, path, ct_explain_loss(run->lost).text);
    ct_full_tables_warn(run);
}

static int compare(struct diff *diff, const struct ct_arguments *paths, struct ct_error *error)
{
    struct ct_strview pinned[LIMITS_MAX];
    struct ct_analysis_options options = {.pinned = pinned, .pinned_count = limit_texts.count};
    int code = ct_style_choose(&styles, &diff->style, error);

    for (size_t i = 0; i < limit_texts.count && code == 0; i++) {
        code = ct_growth_limit_parse(&diff->limits[i], ct_strview(limit_texts.items[i]), error);
        pinned[i] = diff->limits[i].name;
    }
    for (size_t i = 0; i < 2 && code == 0; i++) {
        code = ct_analyse_file(&diff->runs[i], paths->items[i], &interval, &options, error);
        if (code == 0)
            warn_of_missing_data(diff->runs[i], paths->items[i]);
    }
    if (code == 0)
        print(diff, paths);
    ct_cli_flush_stdout(); /* so that the limits' messages follow the tables */
    return code ? code : enforce_all(diff, paths, error);
}

static int run(const struct ct_arguments *operands, struct ct_error *error)
{
    struct diff diff = {0};

    if (limit_texts.count > LIMITS_MAX)
        return ct_cli_usage("--limit may be given at most %d times", LIMITS_MAX);
    if (!strcmp(operands->items[0], "-") && !strcmp(operands->items[1], "-"))
        return ct_cli_usage("only one of the two runs can be standard input");

    int code = compare(&diff, operands, error);

    ct_analysis_free(diff.runs[0]);
    ct_analysis_free(diff.runs[1]);
    return code == 0 && diff.exceeded ? CT_EXIT_FAILED : code;
}

CT_SUBCOMMAND(
        .name = "diff", .summary = "compare two runs, span by span", .usage = "[OPTION]... A B",
        .description =
            "Compares the spans, loops, flows and paths of run B with those of the same name in "
            "run A. What gained or lost the most time comes first, and what only one run has comes "
            "last. --from and --to count from each run's own start.\n\n"
            "A limit is a name and a figure as in check, and how much B may add to A: 'tick p99 "
            "+10%'. Without a name it holds for every span. With any limit, a run that dropped "
            "events, is incomplete or did not end cleanly fails, unless a limit such as 'gaps <= "
            "1' allows that. The exit status is 1 if a limit is exceeded, 2 if one matches nothing "
            "or a trace cannot be read, and otherwise 0.",
        .examples = "cactus-trace diff before.ctrace after.ctrace\n"
                    "cactus-trace diff main.ctrace branch.ctrace --limit 'tick p50 +5%'",
        .options = CT_OPTIONS(
            {"limit", 0, CT_OPTION_LIST, &limit_texts, "LIMIT",
             .help = "fail if a figure grew by more than this; may be given several times"},
            CT_STYLE_OPTIONS(styles),
            {"table", 0, CT_OPTION_TEXT, &only_table, "NAME",
             .help = "print only this table: spans (the default for CSV), loops, flows or paths",
             .choices = "spans loops flows paths"},
            CT_TOP_OPTION(top), CT_INTERVAL_OPTIONS(interval)),
        .min_operands = 2, .max_operands = 2, .error_status = CT_EXIT_USAGE, .run = run);
