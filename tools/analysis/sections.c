#include "analysis/sections.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analysis/explain.h"
#include "analysis/loops.h"
#include "causes/words.h"
#include "cli/xalloc.h"

/* An empty table still has headings. It gets them from a row of these, which is then dropped. */
static const struct ct_analysed_thread no_thread;
static const struct ct_series no_series = {.thread = &no_thread};
static const struct ct_worst_case no_case = {.thread = &no_thread};

static void put_name(struct ct_table *table, const char *heading, const struct ct_series *series)
{
    ct_table_put(table, "name", heading, ct_bytes_cell(series->name, series->length));
}

/* People get one column, and programs three. */
static void put_thread(struct ct_table *table, const struct ct_analysis *analysis,
                       const struct ct_analysed_thread *thread)
{
    ct_table_put(table, NULL, "thread", ct_text_cell(ct_explain_thread(analysis, thread).text));
    ct_table_put(table, "pid", NULL, CT_INT_CELL(thread->pid));
    ct_table_put(table, "tid", NULL, CT_INT_CELL(thread->tid));
    ct_table_put(table, "thread", NULL, ct_text_cell(thread->name));
}

static void put_process(struct ct_table *table, const struct ct_analysis *analysis,
                        const struct ct_analysed_thread *thread)
{
    ct_table_put(
        table, NULL, "process",
        ct_cell_if(analysis->several_processes, ct_text_cell(ct_explain_process(thread).text)));
    ct_table_put(table, "pid", NULL, CT_INT_CELL(thread->pid));
    ct_table_put(table, "process", NULL, ct_text_cell(thread->process_name));
}

static void put_reason(struct ct_table *table, const struct ct_analysis *analysis, const char *key,
                       const char *heading, const struct ct_series *span,
                       const struct ct_worst_case *worst)
{
    struct ct_sentence reason = {0};

    if (worst && worst != &no_case)
        reason = ct_explain_reason(analysis, span, worst);
    ct_table_put(table, key, heading, ct_cell_if(reason.length, ct_text_cell(reason.text)));
}

static void put_cause(struct ct_table *table, const struct ct_analysis *analysis,
                      const struct ct_worst_case *worst)
{
    const struct ct_miss *miss = worst ? ct_miss_of_case(analysis, worst) : NULL;
    const char *culprit = miss ? miss->parts->culprit : NULL;
    const bool is_shown = ct_cause_adds_to_reason(miss);

    ct_table_put(table, "cause", NULL,
                 miss ? ct_text_cell(ct_cause_name(miss->parts->cause)) : CT_EMPTY_CELL);
    ct_table_put(table, "culprit", NULL, culprit ? ct_text_cell(culprit) : CT_EMPTY_CELL);
    ct_table_put(table, NULL, "cause",
                 is_shown ? ct_text_cell(ct_describe_part(miss, miss->parts).text) : CT_EMPTY_CELL);
}

void ct_put_case(struct ct_table *table, const struct ct_analysis *analysis,
                 const struct ct_series *series, const struct ct_worst_case *worst)
{
    worst = worst ? worst : &no_case;
    put_name(table, series ? ct_series_type_name(series->type) : "span",
             series ? series : &no_series);
    ct_table_put(table, "duration_ns", "duration", CT_UINT_CELL(DURATION, worst->duration));
    ct_table_put(table, "at_ns", "at", CT_UINT_CELL(TIME, worst->start));
    put_thread(table, analysis, worst->thread);
    ct_table_put(table, "cut", "cut", CT_UINT_CELL(FLAG, worst->cut));
    ct_table_put(table, "budget_ns", "budget",
                 ct_cell_if(worst->has_budget, CT_UINT_CELL(DURATION, worst->budget)));
    ct_table_put(table, "preempted_ns", NULL, CT_UINT_CELL(DURATION, worst->sched.preempted));
    ct_table_put(table, "blocked_ns", NULL, CT_UINT_CELL(DURATION, worst->sched.blocked));
    put_reason(table, analysis, "reason", "reason", series, worst);
    put_cause(table, analysis, worst);
}

static void put_duration(struct ct_table *table, const char *key, const char *heading,
                         const struct ct_series *series, uint64_t ns)
{
    ct_table_put(table, key, heading, ct_cell_if(series->values.count, CT_UINT_CELL(DURATION, ns)));
}

static void put_distribution(struct ct_table *table, const struct ct_series *series)
{
    const struct ct_histogram *values = &series->values;

    put_duration(table, "mean_ns", NULL, series, ct_histogram_mean(values));
    put_duration(table, "min_ns", "min", series, values->min);
    put_duration(table, "p50_ns", series->type == CT_SERIES_LOOP ? NULL : "p50", series,
                 ct_histogram_percentile(values, 50));
    put_duration(table, "p90_ns", NULL, series, ct_histogram_percentile(values, 90));
    put_duration(table, "p99_ns", "p99", series, ct_histogram_percentile(values, 99));
    put_duration(table, "p999_ns", "p99.9", series, ct_histogram_percentile(values, 99.9));
    put_duration(table, "max_ns", "max", series, values->max);
    ct_table_put(table, "max_at_ns", "max at",
                 ct_cell_if(values->count, CT_UINT_CELL(TIME, values->max_at)));
}

static void put_count(struct ct_table *table, const char *heading, const struct ct_series *series)
{
    ct_table_put(table, "count", heading, CT_UINT_CELL(COUNT, series->values.count));
}

static void put_drops(struct ct_table *table, const struct ct_analysis *analysis,
                      const struct ct_series *series)
{
    put_thread(table, analysis, series->thread);
    ct_table_put(table, "spans", "spans", CT_UINT_CELL(COUNT, series->drops.spans));
    ct_table_put(table, "events", "other events", CT_UINT_CELL(COUNT, series->drops.events));
    ct_table_put(table, "first_at_ns", "first at", CT_UINT_CELL(TIME, series->drops.first_at));
    ct_table_put(table, "last_at_ns", "last at", CT_UINT_CELL(TIME, series->drops.last_at));
}

static void put_span_name(struct ct_table *table, const struct ct_analysis *analysis,
                          const struct ct_series *series)
{
    put_name(table, "span", series);
    if (analysis->options.grouping == CT_BY_THREAD)
        put_thread(table, analysis, series->thread);
    else if (analysis->options.grouping == CT_BY_PROCESS)
        put_process(table, analysis, series->thread);
}

static void put_span(struct ct_table *table, const struct ct_analysis *analysis,
                     const struct ct_series *series)
{
    const struct ct_worst_case *worst = series->worst.longest;

    put_span_name(table, analysis, series);
    put_count(table, "count", series);
    ct_table_put(table, "total_ns", "total", CT_UINT_CELL(DURATION, series->values.total));
    ct_table_put(table, "self_ns", "self", CT_UINT_CELL(DURATION, series->span.self));
    put_distribution(table, series);
    ct_table_put(table, "max_pid", NULL, worst ? CT_INT_CELL(worst->thread->pid) : CT_EMPTY_CELL);
    ct_table_put(table, "max_tid", NULL, worst ? CT_INT_CELL(worst->thread->tid) : CT_EMPTY_CELL);
    ct_table_put(table, "cut", "cut", CT_UINT_CELL(COUNT_OR_BLANK, series->span.cut));
    put_reason(table, analysis, "max_reason", NULL, series, worst);
}

static void put_loop(struct ct_table *table, const struct ct_analysis *analysis,
                     const struct ct_series *series)
{
    put_name(table, "loop", series);
    put_thread(table, analysis, series->thread);
    ct_table_put(table, "source", NULL, ct_text_cell(series->loop.span ? "span" : "frame"));
    put_count(table, "periods", series);
    put_duration(table, "period_ns", "period", series,
                 ct_histogram_percentile(&series->values, 50));
    put_duration(table, "jitter_ns", "jitter", series, ct_loop_jitter(series));
    put_distribution(table, series);

    const struct ct_series *wake = series->loop.wake ? series->loop.wake : &no_series;

    put_duration(table, "wake_p50_ns", "wake p50", wake,
                 ct_histogram_percentile(&wake->values, 50));
    put_duration(table, "wake_p99_ns", "wake p99", wake,
                 ct_histogram_percentile(&wake->values, 99));
    put_duration(table, "wake_max_ns", "wake max", wake, wake->values.max);
    ct_table_put(table, "wake_count", NULL,
                 ct_cell_if(wake->values.count, CT_UINT_CELL(COUNT, wake->values.count)));
}

static void put_budget(struct ct_table *table, const struct ct_analysis *analysis,
                       const struct ct_series *series)
{
    const struct ct_span_stats *span = &series->span;
    const struct ct_worst_case *worst = span->worst_miss;

    put_span_name(table, analysis, series);
    ct_table_put(table, "budget_ns", "budget",
                 CT_UINT_CELL(DURATION, worst ? worst->budget : span->budget));
    ct_table_put(table, "count", "count", CT_UINT_CELL(COUNT, span->budgeted));
    ct_table_put(table, "misses", "misses", CT_UINT_CELL(COUNT, span->misses));
    ct_table_put(table, "preempted", "preempted",
                 CT_UINT_CELL(COUNT_OR_BLANK, span->misses_by[CT_MISS_PREEMPTED]));
    ct_table_put(table, "blocked", "blocked",
                 CT_UINT_CELL(COUNT_OR_BLANK, span->misses_by[CT_MISS_BLOCKED]));
    ct_table_put(table, "running", "running",
                 CT_UINT_CELL(COUNT_OR_BLANK, span->misses_by[CT_MISS_RUNNING]));
    ct_table_put(table, "worst_ns", "worst",
                 worst ? CT_UINT_CELL(DURATION, worst->duration) : CT_EMPTY_CELL);
    ct_table_put(table, "worst_at_ns", "worst at",
                 worst ? CT_UINT_CELL(TIME, worst->start) : CT_EMPTY_CELL);
    put_reason(table, analysis, "reason", "reason", series, worst);
    ct_table_put(table, "woke_late", "woke late",
                 CT_UINT_CELL(COUNT_OR_BLANK, span->misses_by[CT_MISS_WOKE_LATE]));
    put_cause(table, analysis, worst);
}

static void put_off_cpu(struct ct_table *table, const struct ct_analysis *analysis,
                        const struct ct_series *series)
{
    put_thread(table, analysis, series->thread);
    put_name(table, "state", series);
    put_count(table, "count", series);
    ct_table_put(table, "total_ns", "total", CT_UINT_CELL(DURATION, series->values.total));
    put_distribution(table, series);
}

static void put_flow(struct ct_table *table, const struct ct_analysis *analysis,
                     const struct ct_series *series)
{
    char id[24];

    (void)analysis;
    snprintf(id, sizeof id, "0x%" PRIx64,
             series->worst.longest ? series->worst.longest->flow_id : 0);
    put_name(table, "flow", series);
    put_count(table, "count", series);
    put_distribution(table, series);
    ct_table_put(table, "max_id", NULL, ct_cell_if(series->values.count, ct_text_cell(id)));
    ct_table_put(table, "unfinished", "unfinished",
                 CT_UINT_CELL(COUNT_OR_BLANK, series->flow.unfinished));
    ct_table_put(table, "unmatched", "unmatched",
                 CT_UINT_CELL(COUNT_OR_BLANK, series->flow.unmatched));
    ct_table_put(table, "cut", "cut", CT_UINT_CELL(COUNT_OR_BLANK, series->flow.cut));
}

static void put_path(struct ct_table *table, const struct ct_analysis *analysis,
                     const struct ct_series *series)
{
    (void)analysis;
    put_name(table, "path", series);
    ct_table_put(table, "hop", "hop", CT_UINT_CELL(FLAG, ct_path_is_hop(series)));
    put_count(table, "count", series);
    put_distribution(table, series);
}

struct ct_cell ct_sample_cell(struct ct_counter_sample sample)
{
    if (sample.real)
        return CT_REAL_CELL(ROUNDED, (double)sample.value);
    return sample.value < 0 ? CT_INT_CELL((int64_t)sample.value)
                            : CT_UINT_CELL(UNSIGNED, (uint64_t)sample.value);
}

static void put_counter(struct ct_table *table, const struct ct_analysis *analysis,
                        const struct ct_series *series)
{
    const struct ct_counter_stats *counter = &series->counter;
    uint64_t count = series->values.count;

    put_name(table, "counter", series);
    put_process(table, analysis, series->thread);
    put_count(table, "count", series);
    ct_table_put(table, "min", "min", ct_cell_if(count, ct_sample_cell(counter->min)));
    ct_table_put(table, "mean", "mean",
                 count ? CT_REAL_CELL(ROUNDED, (double)(counter->sum / count)) : CT_EMPTY_CELL);
    ct_table_put(table, "max", "max", ct_cell_if(count, ct_sample_cell(counter->max)));
    ct_table_put(table, "last", "last", ct_cell_if(count, ct_sample_cell(counter->last)));
    ct_table_put(table, "min_at_ns", "min at",
                 ct_cell_if(count, CT_UINT_CELL(TIME, counter->min.time)));
    ct_table_put(table, "max_at_ns", "max at",
                 ct_cell_if(count, CT_UINT_CELL(TIME, counter->max.time)));
    ct_table_put(table, "nans", "NaNs", CT_UINT_CELL(COUNT_OR_BLANK, counter->nans));
}

static void put_instant(struct ct_table *table, const struct ct_analysis *analysis,
                        const struct ct_series *series)
{
    (void)analysis;
    put_name(table, "instant", series);
    put_count(table, "count", series);
    ct_table_put(table, "first_at_ns", "first at", CT_UINT_CELL(TIME, series->instant.first_at));
}

/* The weights add 1 where a series with a figure of 0 must still get a row. */
static uint64_t by_total(const struct ct_series *series)
{
    return series->values.total + 1;
}

static uint64_t by_count(const struct ct_series *series)
{
    return series->values.count + 1;
}

static uint64_t by_flows(const struct ct_series *series)
{
    return series->flow.has_begun || series->flow.unmatched ? series->values.count + 1 : 0;
}

/* In the order in which flows took them. A rule can name the other pairs of markers too. */
static uint64_t by_appearance(const struct ct_series *series)
{
    return ct_path_is_hop(series) || series->flow.is_from_begin ? UINT64_MAX - series->number : 0;
}

static uint64_t by_loss(const struct ct_series *series)
{
    return series->drops.spans + series->drops.events;
}

static uint64_t by_periods(const struct ct_series *series)
{
    return series->loop.regular ? series->values.count + (series->loop.wake != NULL) : 0;
}

static uint64_t by_misses(const struct ct_series *series)
{
    return series->span.budgeted ? series->span.misses + 1 : 0;
}

const struct ct_section ct_sections[CT_SECTION_COUNT] = {
    [CT_SECTION_DROPS] = {"drops", "Drops", CT_SERIES_DROPS, by_loss, put_drops},
    [CT_SECTION_SPANS] = {"spans", "Spans", CT_SERIES_SPAN, by_total, put_span},
    [CT_SECTION_LOOPS] = {"loops", "Loops", CT_SERIES_LOOP, by_periods, put_loop},
    [CT_SECTION_BUDGETS] = {"budgets", "Budgets", CT_SERIES_SPAN, by_misses, put_budget},
    [CT_SECTION_OFF_CPU] = {"off_cpu", "Off the CPU", CT_SERIES_OFF_CPU, by_total, put_off_cpu},
    [CT_SECTION_FLOWS] = {"flows", "Flows", CT_SERIES_FLOW, by_flows, put_flow},
    [CT_SECTION_PATHS] = {"paths", "Hops and paths", CT_SERIES_FLOW, by_appearance, put_path},
    [CT_SECTION_COUNTERS] = {"counters", "Counters", CT_SERIES_COUNTER, by_count, put_counter},
    [CT_SECTION_INSTANTS] = {"instants", "Instants", CT_SERIES_INSTANT, by_count, put_instant},
};

const struct ct_section *ct_section_named(const char *key)
{
    for (size_t i = 0; i < CT_SECTION_COUNT; i++)
        if (strcmp(ct_sections[i].key, key) == 0)
            return &ct_sections[i];
    return NULL;
}

static int by_weight(const void *left, const void *right, void *context)
{
    const struct ct_section *section = context;
    const struct ct_series *a = *(const struct ct_series *const *)left;
    const struct ct_series *b = *(const struct ct_series *const *)right;
    int order = strcmp(a->name, b->name);

    if (section->weight(a) != section->weight(b))
        return section->weight(a) < section->weight(b) ? 1 : -1;
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

struct ct_series_list ct_section_rows(const struct ct_section *section,
                                      const struct ct_analysis *analysis)
{
    const struct ct_series_map *map = &analysis->series[section->type];
    struct ct_series_list rows = {.series = ct_xalloc(map->count * sizeof(void *))};

    for (size_t i = 0; i < map->count; i++)
        if (section->weight(map->all[i]))
            rows.series[rows.count++] = map->all[i];
    qsort_r(rows.series, rows.count, sizeof(void *), by_weight, (void *)section);
    return rows;
}

void ct_section_print(const struct ct_section *section, const struct ct_analysis *analysis,
                      struct ct_series_list rows, struct ct_table *table)
{
    table->origin = analysis->origin;
    table->hide_empty = true;
    for (size_t i = 0; i < rows.count; i++) {
        section->put_row(table, analysis, rows.series[i]);
        ct_table_end_row(table);
    }
    if (rows.count == 0) {
        section->put_row(table, analysis, &no_series);
        ct_table_drop_row(table);
    }
    ct_table_finish(table);
}
