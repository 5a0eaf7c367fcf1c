/* `cactus-trace stats`: prints an analysis of a trace as text, CSV or JSON. */
#include <inttypes.h>

#include "analysis/analyse.h"
#include "analysis/crashes.h"
#include "analysis/explain.h"
#include "analysis/full_tables.h"
#include "analysis/key_series.h"
#include "analysis/sections.h"
#include "analysis/worst_cases.h"
#include "cli/nearest.h"
#include "cli/status.h"
#include "cli/subcommand.h"

#define KEY_SERIES 3 /* of each type */
#define NAMES_MAX 64 /* uses of --span, and series that they match */
#define CASES_MAX 100

static struct ct_interval interval;
static struct ct_style_options styles;
static struct ct_arguments named_spans;
static const char *only_table, *grouping = "name";
static uint64_t case_count = 1, top = CT_TOP_DEFAULT;

/* The tables of worst cases, by the type of their series. */
static const char *const case_tables[] = {[CT_SERIES_SPAN] = "worst",
                                          [CT_SERIES_LOOP] = "worst_periods",
                                          [CT_SERIES_FLOW] = "worst_flows"};

struct stats {
    struct ct_analysis *analysis;
    enum ct_style style;
    struct {
        const struct ct_series *series[NAMES_MAX];
        size_t count;
    } explained[CT_COUNT(case_tables)];
};

/* With --by, a name may match several series. */
static int add_named_span(struct stats *stats, const char *name, struct ct_error *error)
{
    const struct ct_series_map *spans = &stats->analysis->series[CT_SERIES_SPAN];
    struct ct_nearest nearest = {.wanted = name};
    size_t *count = &stats->explained[CT_SERIES_SPAN].count;
    bool found = false;

    for (size_t i = 0; i < spans->count; i++) {
        bool match = strcmp(spans->all[i]->name, name) == 0;

        if (match && *count < NAMES_MAX)
            stats->explained[CT_SERIES_SPAN].series[(*count)++] = spans->all[i];
        found |= match;
    }
    for (size_t i = 0; !found && i < spans->count; i++)
        ct_nearest_offer(&nearest, spans->all[i]->name);
    if (nearest.best)
        return CT_FAIL(error, ENOENT, "no span is called '%s'; did you mean '%s'?", name,
                       nearest.best);
    return found ? 0 : CT_FAIL(error, ENOENT, "the trace has no spans");
}

static void print_case(const struct ct_analysis *analysis, const struct ct_series *series,
                       const struct ct_worst_case *worst)
{
    struct ct_sentence line =
        ct_sentence_of("%s %s", ct_explain_subject(series).text,
                       ct_explain_case_and_excess(analysis, series, worst).text);

    ct_print_line(stdout, "  ", &line);
    if ((line = ct_explain_cause(analysis, worst)).length)
        ct_print_line(stdout, "    ", &line);
    for (size_t i = 0; i < ct_reason_count(worst); i++) {
        line = ct_explain_reason_at(analysis, series, worst, i);
        ct_print_line(stdout, "    ", &line);
    }
}

/* As rows of `table`, or as sentences if that is NULL. */
static void print_cases(const struct stats *stats, size_t type, struct ct_table *table)
{
    for (size_t i = 0; i < stats->explained[type].count; i++) {
        const struct ct_series *series = stats->explained[type].series[i];
        const struct ct_worst_case *cases[CASES_MAX];
        const size_t count = ct_worst_cases_of(series, cases, case_count);

        for (size_t k = 0; k < count; k++) {
            if (table) {
                ct_put_case(table, stats->analysis, series, cases[k]);
                ct_table_end_row(table);
            } else {
                print_case(stats->analysis, series, cases[k]);
            }
        }
    }
}

static void print_case_table(const struct stats *stats, size_t type, int indent)
{
    struct ct_table table = {stdout, stats->style, stats->analysis->origin, .hide_empty = true,
                             .indent = indent};

    if (stats->style == CT_STYLE_CSV) {
        ct_put_case(&table, stats->analysis, NULL, NULL);
        ct_table_drop_row(&table);
    }
    print_cases(stats, type, &table);
    ct_table_finish(&table);
}

/* In text, an empty section is left out, title and all. `title` may be NULL. */
static void print_section(const struct stats *stats, const struct ct_section *section,
                          const char *title, int indent)
{
    struct ct_table table = {.out = stdout, .style = stats->style, .indent = indent};
    struct ct_series_list rows = ct_section_rows(section, stats->analysis);
    size_t omitted = rows.count - ct_table_top(&table, top, rows.count);

    rows.count -= omitted;
    if (title && rows.count)
        printf("\n%s\n", title);
    if (rows.count || stats->style != CT_STYLE_TEXT)
        ct_section_print(section, stats->analysis, rows, &table);
    ct_table_print_omitted(&table, omitted);
    ct_free(rows.series);
}

static void print_logs(const struct ct_analysis *analysis)
{
    bool any = false;

    for (unsigned level = CT_LEVEL_COUNT; level-- > 0;) {
        if (analysis->logs[level] == 0)
            continue;
        printf("%s%s %s", any ? ", " : "\nLog messages\n  ",
               ct_format_count(analysis->logs[level]).text, ct_level_name(level));
        if (level >= CT_WARN)
            printf(" (first at %s)",
                   ct_format_time(analysis->first_log_at[level], analysis->origin).text);
        any = true;
    }
    fputs(any ? "\n" : "", stdout);
}

static void print_text(const struct stats *stats)
{
    const struct ct_analysis *analysis = stats->analysis;
    struct ct_sentence extent = ct_explain_extent(analysis);

    ct_gaps_print(stdout, &analysis->gaps, false);
    ct_crashes_print(stdout, analysis);
    if (ct_analysis_has_drops(analysis)) {
        printf("Drops: %s" CT_NOT_COUNTED "\n", ct_explain_loss(analysis->lost).text);
        print_section(stats, &ct_sections[CT_SECTION_DROPS], NULL, 2);
        putchar('\n');
    }
    ct_print_line(stdout, "", &extent);
    for (size_t type = 0, shown = 0; type < CT_COUNT(case_tables);
         shown += stats->explained[type++].count) {
        if (stats->explained[type].count && !shown)
            puts("\nWorst");
        print_cases(stats, type, NULL);
    }
    for (size_t i = CT_SECTION_SPANS; i < CT_SECTION_COUNT; i++)
        print_section(stats, &ct_sections[i], ct_sections[i].title, 2);
    print_logs(analysis);
}

static void print_full_tables_json(const struct ct_analysis *analysis)
{
    struct ct_full_tables full;

    ct_full_tables_find(&full, analysis);
    fputs(",\n  \"full_tables\": [", stdout);
    for (size_t i = 0; i < full.count; i++)
        printf("%s\"%s\"", i ? ", " : "", full.items[i].key);
    putchar(']');
}

static void print_json(const struct stats *stats)
{
    const struct ct_analysis *analysis = stats->analysis;

    fputs("{\n  ", stdout);
    ct_gaps_print_json(stdout, &analysis->gaps);
    print_full_tables_json(analysis);
    fputs(",\n  \"crashes\": ", stdout);
    ct_crashes_print_json(stdout, analysis);
    printf(",\n  \"dropped\": {\"spans\": %" PRIu64 ", \"events\": %" PRIu64 "},\n",
           analysis->lost.spans, analysis->lost.events);
    printf("  \"origin_ns\": %" PRIu64 ", \"start_ns\": %" PRIu64 ", \"end_ns\": %" PRIu64
           ", \"events\": %" PRIu64 ",\n  \"logs\": {",
           analysis->origin, analysis->start, analysis->end, analysis->events);
    for (unsigned level = 0; level < CT_LEVEL_COUNT; level++)
        printf("%s\"%s\": %" PRIu64, level ? ", " : "", ct_level_name(level),
               analysis->logs[level]);
    putchar('}');
    for (size_t type = 0; type < CT_COUNT(case_tables); type++) {
        printf(",\n  \"%s\": ", case_tables[type]);
        print_case_table(stats, type, 2);
    }
    for (size_t i = 0; i < CT_SECTION_COUNT; i++) {
        printf(",\n  \"%s\": ", ct_sections[i].key);
        print_section(stats, &ct_sections[i], NULL, 2);
    }
    puts("\n}");
}

static void print_table(const struct stats *stats, const char *key)
{
    const struct ct_section *section = ct_section_named(key); /* NULL for worst cases */

    ct_gaps_warn(&stats->analysis->gaps, NULL);
    ct_crashes_warn(stats->analysis);
    if (ct_analysis_has_drops(stats->analysis) && section != &ct_sections[CT_SECTION_DROPS])
        ct_cli_warn("%s" CT_NOT_COUNTED, ct_explain_loss(stats->analysis->lost).text);

    if (section)
        print_section(stats, section, NULL, 0);
    for (size_t type = 0; type < CT_COUNT(case_tables); type++)
        if (strcmp(key, case_tables[type]) == 0)
            print_case_table(stats, type, 0);
}

static void print(const struct stats *stats)
{
    ct_full_tables_warn(stats->analysis);
    if (only_table || stats->style == CT_STYLE_CSV)
        print_table(stats, only_table ? only_table : "spans");
    else if (stats->style == CT_STYLE_JSON)
        print_json(stats);
    else
        print_text(stats);
}

static int run(const struct ct_arguments *operands, struct ct_error *error)
{
    struct ct_strview pinned[NAMES_MAX];
    struct ct_analysis_options options = {
        .grouping = !strcmp(grouping, "thread")    ? CT_BY_THREAD
                    : !strcmp(grouping, "process") ? CT_BY_PROCESS
                                                   : CT_BY_NAME,
        .extra_cases = (unsigned)case_count - 1,
        .pinned = pinned,
        .pinned_count = named_spans.count,
    };
    struct stats stats = {0};

    if (case_count < 1 || case_count > CASES_MAX)
        return ct_cli_usage("--worst takes a number from 1 to %d", CASES_MAX);
    if (named_spans.count > NAMES_MAX)
        return ct_cli_usage("--span may be given at most %d times", NAMES_MAX);
    for (size_t i = 0; i < named_spans.count; i++)
        pinned[i] = (struct ct_strview){named_spans.items[i], strlen(named_spans.items[i])};

    int code = ct_style_choose(&styles, &stats.style, error);

    if (code == 0)
        code = ct_analyse_file(&stats.analysis, operands->items[0], &interval, &options, error);
    for (enum ct_series_type type = 0;
         type < CT_COUNT(case_tables) && code == 0 && !named_spans.count; type++)
        stats.explained[type].count =
            ct_key_series(stats.analysis, type, stats.explained[type].series, KEY_SERIES);
    for (size_t i = 0; i < named_spans.count && code == 0; i++)
        code = add_named_span(&stats, named_spans.items[i], error);
    if (code == 0)
        print(&stats);
    ct_analysis_free(stats.analysis);
    return code;
}

CT_SUBCOMMAND(
        .name = "stats", .summary = "say how long things took, and when and why they took longest",
        .usage = "[OPTION]... FILE",
        .description =
            "Prints a trace's gaps, crash and drops, if it has any; its worst spans, periods and "
            "flows, each with a time and a reason; and tables of spans, loops, budgets, time off "
            "the CPU, flows and their hops, counters and instants. FILE is .ctrace or Chrome JSON; "
            "- is standard input.\n\n"
            "Percentiles are within 0.1%, and all other figures are exact. A span that was cut is "
            "counted apart. Jitter is the standard deviation of a loop's period. Times count from "
            "the trace's start, as --from does; in CSV and JSON they are on its own clock.",
        .examples = "cactus-trace stats run.ctrace\n"
                    "cactus-trace stats run.ctrace --from 2s --span solve --worst 5\n"
                    "cactus-trace stats run.ctrace --csv --table loops",
        .options = CT_OPTIONS(
            CT_STYLE_OPTIONS(styles),
            {"table", 0, CT_OPTION_TEXT, &only_table, "NAME",
             .help =
                 "print only this table: spans (the default for CSV), worst, worst_periods, "
                 "worst_flows, drops, loops, budgets, off_cpu, flows, paths, counters or instants",
             .choices = "worst worst_periods worst_flows " CT_SECTION_KEYS},
            {"by", 0, CT_OPTION_TEXT, &grouping, "WHAT",
             .help = "a row of spans for each name (the default), process or thread",
             .choices = "name process thread"},
            CT_TOP_OPTION(top),
            {"span", 0, CT_OPTION_LIST, &named_spans, "NAME",
             .help = "explain the worst of this span, rather than of the loops' ticks"},
            {"worst", 0, CT_OPTION_COUNT, &case_count, "N",
             .help = "explain the N worst of each, rather than one"},
            CT_SYMBOLS_OPTION, CT_INTERVAL_OPTIONS(interval)),
        .min_operands = 1, .max_operands = 1, .run = run);
