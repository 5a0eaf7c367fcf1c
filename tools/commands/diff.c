#include <math.h>

#include "analysis/explain.h"
#include "analysis/series_pairs.h"
#include "cli/status.h"
#include "input/input.h"
#include "rules/rule.h"

#define LIMITS_MAX 64

static struct ct_interval interval;
static struct ct_style_options styles;
static struct ct_arguments limit_texts;
static const char *only_table;
static uint64_t top = CT_TOP_DEFAULT;

static const enum ct_section_id compared[] = {CT_SECTION_SPANS, CT_SECTION_LOOPS, CT_SECTION_FLOWS};

struct limit {
    const char *text;
    struct ct_rule rule; /* its name may be empty, for every span */
    double percent;
};

struct diff {
    struct ct_analysis *runs[2];
    enum ct_style style;
    struct limit limits[LIMITS_MAX];
    bool exceeded;
    struct ct_error error;
};

/* How one figure differs. */
struct change {
    long double a, b;
    bool has_a, has_b;
    double percent; /* NaN unless both runs have the figure */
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

/* People see only the figures that have a `heading`. */
static void put_change(struct ct_table *table, const struct ct_series_pair *pair,
                       const char *statistic, const char *key, const char *heading)
{
    struct ct_metric metric;

    ct_metric_parse(ct_strview(statistic), false, &metric);

    struct change change = change_of(pair, &metric);
    enum ct_cell_kind kind = metric.is_count ? CT_CELL_COUNT : CT_CELL_DURATION;
    char keys[3][32], heading_a[32];

    snprintf(keys[0], sizeof keys[0], "a_%s%s", key, metric.is_count ? "" : "_ns");
    snprintf(keys[1], sizeof keys[1], "b_%s%s", key, metric.is_count ? "" : "_ns");
    snprintf(keys[2], sizeof keys[2], "%s_change_percent", key);
    snprintf(heading_a, sizeof heading_a, "%s A", heading ? heading : "");
    ct_table_put(
        table, keys[0], heading ? heading_a : NULL,
        ct_cell_if(change.has_a, (struct ct_cell){.kind = kind, .whole = (uint64_t)change.a}));
    ct_table_put(
        table, keys[1], heading ? "B" : NULL,
        ct_cell_if(change.has_b, (struct ct_cell){.kind = kind, .whole = (uint64_t)change.b}));
    if (!metric.is_count)
        ct_table_put(table, keys[2], heading ? "change" : NULL,
                     ct_cell_if(isfinite(change.percent),
                                CT_FRACTIONAL(CHANGE, round(change.percent * 1000) / 1000)));
}

static void put_pair(struct ct_table *table, enum ct_series_type type,
                     const struct ct_series_pair *pair)
{
    const struct ct_series *either = pair->b ? pair->b : pair->a;

    ct_table_put(table, "name", ct_series_type_name(type),
                 either ? ct_bytes_cell(either->name, either->length) : CT_NONE);
    if (type == CT_SERIES_LOOP)
        ct_table_put(table, "thread", "thread",
                     either ? ct_text_cell(either->thread->name) : CT_NONE);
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

static int print_pairs(struct diff *diff, const struct ct_section *section, bool alone)
{
    struct ct_table table = {
        .out = stdout, .style = diff->style, .hide_empty = true, .indent = alone ? "" : "  "};
    bool text = diff->style == CT_STYLE_TEXT;
    struct ct_series_pairs pairs;
    int code = ct_series_pairs_match(&pairs, section, diff->runs[0], diff->runs[1], &diff->error);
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

    int finished = ct_table_finish(&table, &diff->error);

    ct_table_print_omitted(&table, pairs.count - shown);
    ct_free(pairs.all);
    return code ? code : finished;
}

static int print(struct diff *diff, const struct ct_arguments *paths)
{
    bool json = diff->style == CT_STYLE_JSON;
    int code = 0;

    if (only_table || diff->style == CT_STYLE_CSV) {
        code = print_pairs(diff, ct_section_named(only_table ? only_table : "spans"), true);
        fputs(json ? "\n" : "", stdout);
        return code;
    }
    for (size_t i = 0; i < 2 && !json; i++) {
        struct ct_sentence line = {0};

        ct_sentence_add(&line, "%s: ", paths->items[i]);
        ct_explain_extent(&line, diff->runs[i]);
        ct_print_line(stdout, i ? "B  " : "A  ", &line);
    }
    for (size_t i = 0; i < CT_COUNT(compared) && code == 0; i++) {
        if (json)
            printf("%s\n  \"%s\": ", i ? "," : "{", ct_sections[compared[i]].key);
        code = print_pairs(diff, &ct_sections[compared[i]], false);
    }
    fputs(json ? "\n}\n" : "", stdout);
    return code;
}

static void tell_excess(const struct limit *limit, const struct ct_series_pair *pair,
                        struct change change)
{
    struct ct_short_text (*say)(uint64_t) =
        limit->rule.metric.is_count ? ct_format_count : ct_format_duration;
    struct ct_sentence growth = {0};

    if (isfinite(change.percent))
        ct_sentence_add(&growth, " (%s)", ct_format_change(change.percent).text);
    ct_cli_fail("'%s' is exceeded: %.*s went from %s to %s%s", limit->text,
                CT_SHORT_NAME(pair->b->name), say((uint64_t)change.a).text,
                say((uint64_t)change.b).text, growth.text);
}

static void ignore(const struct ct_rule_result *result, void *context)
{
    (void)result;
    (void)context;
}

/* Judging the limit as a rule of its own tells why it matches nothing, and the nearest name. */
static int explain_no_match(struct diff *diff, const struct limit *limit)
{
    struct ct_error why;

    for (size_t i = 0; i < 2 && limit->rule.name.length; i++)
        if (ct_rule_evaluate(&limit->rule, diff->runs[i], ignore, NULL, &why))
            return CT_FAIL(&diff->error, ENOENT, "--limit '%s' matches nothing in %c: %s",
                           limit->text, "AB"[i], why.text);
    return CT_FAIL(&diff->error, ENOENT, "--limit '%s' matches nothing that both runs have",
                   limit->text);
}

static int enforce(struct diff *diff, const struct limit *limit)
{
    const struct ct_rule *rule = &limit->rule;
    enum ct_section_id id = rule->type == CT_SERIES_LOOP   ? CT_SECTION_LOOPS
                            : rule->type == CT_SERIES_FLOW ? CT_SECTION_FLOWS
                                                           : CT_SECTION_SPANS;
    struct ct_section section = ct_sections[id];
    struct ct_series_pairs pairs;
    size_t matched = 0;

    if (id == CT_SECTION_LOOPS && rule->name.length)
        section.weight = ct_any_loop;

    int code = ct_series_pairs_match(&pairs, &section, diff->runs[0], diff->runs[1], &diff->error);

    for (size_t i = 0; i < pairs.count; i++) {
        const struct ct_series_pair *pair = &pairs.all[i];
        struct change change = change_of(pair, &rule->metric);

        if (!change.has_a || !change.has_b ||
            (rule->name.length && !ct_same_name(ct_series_name(pair->b), rule->name)))
            continue;
        matched++;
        if (change.percent > limit->percent) {
            tell_excess(limit, pair, change);
            diff->exceeded = true;
        }
    }
    ct_free(pairs.all);
    return code || matched ? code : explain_no_match(diff, limit);
}

static int compare(struct diff *diff, const struct ct_arguments *paths)
{
    struct ct_strview pinned[LIMITS_MAX];
    struct ct_analysis_options options = {.pinned = pinned, .pinned_count = limit_texts.count};
    int code = ct_style_choose(&styles, &diff->style, &diff->error);

    for (size_t i = 0; i < limit_texts.count && code == 0; i++) {
        struct limit *limit = &diff->limits[i];

        limit->text = limit_texts.items[i];
        code = ct_growth_limit_parse(&limit->rule, &limit->percent, ct_strview(limit->text),
                                     &diff->error);
        pinned[i] = limit->rule.name;
    }
    for (size_t i = 0; i < 2 && code == 0; i++) {
        struct ct_sentence loss = {0};

        code = ct_analyse_file(&diff->runs[i], paths->items[i], &interval, &options, &diff->error);
        if (code == 0 && (diff->runs[i]->lost.spans || diff->runs[i]->lost.events)) {
            ct_explain_loss(&loss, &diff->runs[i]->lost);
            ct_cli_warn("%s: %s, and are in none of the figures", paths->items[i], loss.text);
        }
    }
    if (code == 0)
        code = print(diff, paths);
    ct_cli_flush_stdout();
    for (size_t i = 0; i < limit_texts.count && code == 0; i++)
        code = enforce(diff, &diff->limits[i]);
    return code;
}

static int run(const struct ct_arguments *operands)
{
    struct diff diff = {0};

    if (limit_texts.count > LIMITS_MAX)
        return ct_cli_usage("--limit may be given at most %d times", LIMITS_MAX);
    if (!strcmp(operands->items[0], "-") && !strcmp(operands->items[1], "-"))
        return ct_cli_usage("only one of the two runs can be standard input");

    int code = compare(&diff, operands);

    ct_analysis_free(diff.runs[0]);
    ct_analysis_free(diff.runs[1]);
    if (ct_cli_status(code, &diff.error) != CT_EXIT_OK)
        return CT_EXIT_USAGE;
    return diff.exceeded ? CT_EXIT_FAILED : CT_EXIT_OK;
}

CT_SUBCOMMAND(
        .name = "diff", .summary = "compare two runs, span by span", .usage = "[OPTION]... A B",
        .description =
            "Compares the spans, loops and flows of run B with those of the same name in run A. "
            "What gained or lost the most time comes first, and what only one run has comes last. "
            "--from and --to count from each run's own start.\n\n"
            "A limit is a name and a figure as in check, and how much B may add to A: 'tick p99 "
            "+10%'. Without a name it holds for every span. The exit status is 1 if a limit is "
            "exceeded, 2 if one matches nothing or a trace cannot be read, and otherwise 0.",
        .examples = "cactus-trace diff before.ctrace after.ctrace\n"
                    "cactus-trace diff main.ctrace branch.ctrace --limit 'tick p50 +5%'",
        .options = CT_OPTIONS(
            {.name = "limit",
             .kind = CT_OPTION_LIST,
             .target = &limit_texts,
             .value = "LIMIT",
             .help = "fail if a figure grew by more than this; may be given several times"},
            CT_STYLE_OPTIONS(styles),
            {.name = "table",
             .kind = CT_OPTION_TEXT,
             .target = &only_table,
             .value = "NAME",
             .help = "print only this table: spans (the default for CSV), loops or flows",
             .choices = "spans loops flows"},
            CT_TOP_OPTION(top), CT_INTERVAL_OPTIONS(interval)),
        .min_operands = 2, .max_operands = 2, .run = run);
