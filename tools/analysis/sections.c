#include "analysis/sections.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analysis/explain.h"

static const struct ct_analysed_thread nowhere;
static const struct ct_case no_case = {.place = &nowhere};

static void put_name(struct ct_table *grid, const char *heading, const struct ct_series *series)
{
    ct_table_put(grid, "name", heading, ct_bytes_cell(series->name, series->length));
}

void ct_put_place(struct ct_table *grid, const struct ct_analysis *analysis,
                  const struct ct_analysed_thread *place)
{
    struct ct_sentence words = {0};

    ct_explain_place(&words, analysis, place);
    ct_table_put(grid, NULL, "thread", ct_text_cell(words.text));
    ct_table_put(grid, "pid", NULL, CT_SIGNED(place->pid));
    ct_table_put(grid, "tid", NULL, CT_SIGNED(place->tid));
    ct_table_put(grid, "thread", NULL, ct_text_cell(place->thread));
}

static void put_process(struct ct_table *grid, const struct ct_analysis *analysis,
                        const struct ct_analysed_thread *place)
{
    struct ct_sentence words = {0};

    ct_explain_process(&words, place);
    ct_table_put(grid, NULL, "process",
                 ct_cell_if(analysis->several_processes, ct_text_cell(words.text)));
    ct_table_put(grid, "pid", NULL, CT_SIGNED(place->pid));
    ct_table_put(grid, "process", NULL, ct_text_cell(place->process));
}

static void put_reason(struct ct_table *grid, const char *key, const char *heading,
                       const struct ct_series *span, const struct ct_case *it)
{
    struct ct_sentence reason = {0};

    if (it && it != &no_case)
        ct_explain_reason(&reason, span, it);
    ct_table_put(grid, key, heading, ct_cell_if(reason.length, ct_text_cell(reason.text)));
}

void ct_put_case(struct ct_table *grid, const struct ct_analysis *analysis,
                 const struct ct_series *span, const struct ct_case *it)
{
    it = it ? it : &no_case;
    ct_table_put(grid, "name", "span", span ? ct_bytes_cell(span->name, span->length) : CT_NONE);
    ct_table_put(grid, "duration_ns", "duration", CT_WHOLE(DURATION, it->duration));
    ct_table_put(grid, "at_ns", "at", CT_WHOLE(TIME, it->start));
    ct_put_place(grid, analysis, it->place);
    ct_table_put(grid, "cut", "cut", CT_WHOLE(FLAG, it->cut));
    ct_table_put(grid, "budget_ns", "budget",
                 ct_cell_if(it->has_budget, CT_WHOLE(DURATION, it->budget)));
    ct_table_put(grid, "preempted_ns", NULL, CT_WHOLE(DURATION, it->cause.preempted));
    ct_table_put(grid, "blocked_ns", NULL, CT_WHOLE(DURATION, it->cause.blocked));
    put_reason(grid, "reason", "reason", span, it);
}

static void put_duration(struct ct_table *grid, const char *key, const char *heading,
                         const struct ct_series *series, uint64_t ns)
{
    ct_table_put(grid, key, heading, ct_cell_if(series->values.count, CT_WHOLE(DURATION, ns)));
}

static void put_distribution(struct ct_table *grid, const struct ct_series *series)
{
    const struct ct_histogram *values = &series->values;

    put_duration(grid, "mean_ns", NULL, series, ct_histogram_mean(values));
    put_duration(grid, "min_ns", "min", series, values->min);
    put_duration(grid, "p50_ns", series->subject == CT_OF_LOOP ? NULL : "p50", series,
                 ct_histogram_percentile(values, 50));
    put_duration(grid, "p90_ns", NULL, series, ct_histogram_percentile(values, 90));
    put_duration(grid, "p99_ns", "p99", series, ct_histogram_percentile(values, 99));
    put_duration(grid, "p999_ns", "p99.9", series, ct_histogram_percentile(values, 99.9));
    put_duration(grid, "max_ns", "max", series, values->max);
    ct_table_put(grid, "max_at_ns", "max at",
                 ct_cell_if(values->count, CT_WHOLE(TIME, values->max_at)));
}

static void put_count(struct ct_table *grid, const char *heading, const struct ct_series *series)
{
    ct_table_put(grid, "count", heading, CT_WHOLE(COUNT, series->values.count));
}

static void put_drops(struct ct_table *grid, const struct ct_analysis *analysis,
                      const struct ct_series *series)
{
    ct_put_place(grid, analysis, series->place);
    ct_table_put(grid, "spans", "spans", CT_WHOLE(COUNT, series->drops.spans));
    ct_table_put(grid, "events", "other events", CT_WHOLE(COUNT, series->drops.events));
    ct_table_put(grid, "first_at_ns", "first at", CT_WHOLE(TIME, series->drops.first_at));
    ct_table_put(grid, "last_at_ns", "last at", CT_WHOLE(TIME, series->drops.last_at));
}

static void put_span_name(struct ct_table *grid, const struct ct_analysis *analysis,
                          const struct ct_series *series)
{
    put_name(grid, "span", series);
    if (analysis->options.grouping == CT_BY_THREAD)
        ct_put_place(grid, analysis, series->place);
    else if (analysis->options.grouping == CT_BY_PROCESS)
        put_process(grid, analysis, series->place);
}

static void put_span(struct ct_table *grid, const struct ct_analysis *analysis,
                     const struct ct_series *series)
{
    const struct ct_case *worst = series->span.worst;

    put_span_name(grid, analysis, series);
    put_count(grid, "count", series);
    ct_table_put(grid, "total_ns", "total", CT_WHOLE(DURATION, series->values.total));
    ct_table_put(grid, "self_ns", "self", CT_WHOLE(DURATION, series->span.self));
    put_distribution(grid, series);
    ct_table_put(grid, "max_pid", NULL, worst ? CT_SIGNED(worst->place->pid) : CT_NONE);
    ct_table_put(grid, "max_tid", NULL, worst ? CT_SIGNED(worst->place->tid) : CT_NONE);
    ct_table_put(grid, "cut", "cut", CT_WHOLE(RARE, series->span.cut));
    put_reason(grid, "max_reason", NULL, series, worst);
}

static void put_loop(struct ct_table *grid, const struct ct_analysis *analysis,
                     const struct ct_series *series)
{
    put_name(grid, "loop", series);
    ct_put_place(grid, analysis, series->place);
    ct_table_put(grid, "source", NULL, ct_text_cell(series->loop.span ? "span" : "frame"));
    put_count(grid, "periods", series);
    put_duration(grid, "period_ns", "period", series, ct_histogram_percentile(&series->values, 50));
    put_duration(grid, "jitter_ns", "jitter", series, ct_loop_jitter(series));
    put_distribution(grid, series);
}

static void put_budget(struct ct_table *grid, const struct ct_analysis *analysis,
                       const struct ct_series *series)
{
    const struct ct_span_figures *span = &series->span;
    const struct ct_case *worst = span->worst_miss;

    put_span_name(grid, analysis, series);
    ct_table_put(grid, "budget_ns", "budget",
                 CT_WHOLE(DURATION, worst ? worst->budget : span->budget));
    ct_table_put(grid, "count", "count", CT_WHOLE(COUNT, span->budgeted));
    ct_table_put(grid, "misses", "misses", CT_WHOLE(COUNT, span->misses));
    ct_table_put(grid, "preempted", "preempted",
                 CT_WHOLE(RARE, span->misses_by[CT_MISS_PREEMPTED]));
    ct_table_put(grid, "blocked", "blocked", CT_WHOLE(RARE, span->misses_by[CT_MISS_BLOCKED]));
    ct_table_put(grid, "running", "running", CT_WHOLE(RARE, span->misses_by[CT_MISS_RUNNING]));
    ct_table_put(grid, "worst_ns", "worst", worst ? CT_WHOLE(DURATION, worst->duration) : CT_NONE);
    ct_table_put(grid, "worst_at_ns", "worst at", worst ? CT_WHOLE(TIME, worst->start) : CT_NONE);
    put_reason(grid, "reason", "reason", series, worst);
}

static void put_off_cpu(struct ct_table *grid, const struct ct_analysis *analysis,
                        const struct ct_series *series)
{
    ct_put_place(grid, analysis, series->place);
    put_name(grid, "state", series);
    put_count(grid, "count", series);
    ct_table_put(grid, "total_ns", "total", CT_WHOLE(DURATION, series->values.total));
    put_distribution(grid, series);
}

static void put_flow(struct ct_table *grid, const struct ct_analysis *analysis,
                     const struct ct_series *series)
{
    char id[24];

    (void)analysis;
    snprintf(id, sizeof id, "0x%" PRIx64, series->flow.max_id);
    put_name(grid, "flow", series);
    put_count(grid, "count", series);
    put_distribution(grid, series);
    ct_table_put(grid, "max_id", NULL, ct_cell_if(series->values.count, ct_text_cell(id)));
    ct_table_put(grid, "unfinished", "unfinished", CT_WHOLE(RARE, series->flow.unfinished));
    ct_table_put(grid, "unmatched", "unmatched", CT_WHOLE(RARE, series->flow.unmatched));
}

struct ct_cell ct_reading_cell(struct ct_reading reading)
{
    if (reading.real)
        return CT_FRACTIONAL(ROUNDED, (double)reading.value);
    return reading.value < 0 ? CT_SIGNED((int64_t)reading.value)
                             : CT_WHOLE(UNSIGNED, (uint64_t)reading.value);
}

static void put_counter(struct ct_table *grid, const struct ct_analysis *analysis,
                        const struct ct_series *series)
{
    const struct ct_counter_figures *counter = &series->counter;
    uint64_t count = series->values.count;

    put_name(grid, "counter", series);
    put_process(grid, analysis, series->place);
    put_count(grid, "count", series);
    ct_table_put(grid, "min", "min", ct_cell_if(count, ct_reading_cell(counter->min)));
    ct_table_put(grid, "mean", "mean",
                 count ? CT_FRACTIONAL(ROUNDED, (double)(counter->sum / count)) : CT_NONE);
    ct_table_put(grid, "max", "max", ct_cell_if(count, ct_reading_cell(counter->max)));
    ct_table_put(grid, "last", "last", ct_cell_if(count, ct_reading_cell(counter->last)));
    ct_table_put(grid, "min_at_ns", "min at", ct_cell_if(count, CT_WHOLE(TIME, counter->min.time)));
    ct_table_put(grid, "max_at_ns", "max at", ct_cell_if(count, CT_WHOLE(TIME, counter->max.time)));
    ct_table_put(grid, "nans", "NaNs", CT_WHOLE(RARE, counter->nans));
}

static void put_instant(struct ct_table *grid, const struct ct_analysis *analysis,
                        const struct ct_series *series)
{
    (void)analysis;
    put_name(grid, "instant", series);
    put_count(grid, "count", series);
    ct_table_put(grid, "first_at_ns", "first at", CT_WHOLE(TIME, series->instant.first_at));
}

static uint64_t by_total(const struct ct_series *series)
{
    return series->values.total + 1;
}

static uint64_t by_count(const struct ct_series *series)
{
    return series->values.count + 1;
}

static uint64_t by_loss(const struct ct_series *series)
{
    return series->drops.spans + series->drops.events;
}

static uint64_t by_periods(const struct ct_series *series)
{
    return series->loop.regular ? series->values.count : 0;
}

static uint64_t by_misses(const struct ct_series *series)
{
    return series->span.budgeted ? series->span.misses + 1 : 0;
}

const struct ct_section ct_sections[CT_SECTION_COUNT] = {
    [CT_DROPS] = {"drops", "Drops", CT_OF_DROPS, by_loss, put_drops},
    [CT_SPANS] = {"spans", "Spans", CT_OF_SPAN, by_total, put_span},
    [CT_LOOPS] = {"loops", "Loops", CT_OF_LOOP, by_periods, put_loop},
    [CT_BUDGETS] = {"budgets", "Budgets", CT_OF_SPAN, by_misses, put_budget},
    [CT_OFF_CPU] = {"off_cpu", "Off the CPU", CT_OF_OFF_CPU, by_total, put_off_cpu},
    [CT_FLOWS] = {"flows", "Flows", CT_OF_FLOW, by_count, put_flow},
    [CT_COUNTERS] = {"counters", "Counters", CT_OF_COUNTER, by_count, put_counter},
    [CT_INSTANTS] = {"instants", "Instants", CT_OF_INSTANT, by_count, put_instant},
};

const struct ct_section *ct_section_called(const char *key)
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

int ct_section_rows(const struct ct_section *section, const struct ct_analysis *analysis,
                    struct ct_rows *rows, struct ct_error *error)
{
    const struct ct_catalog *catalog = &analysis->of[section->subject];

    *rows = (struct ct_rows){.series = ct_alloc(catalog->count * sizeof(void *))};
    if (!rows->series)
        return CT_FAIL_MEMORY(error);
    for (size_t i = 0; i < catalog->count; i++)
        if (section->weight(catalog->all[i]))
            rows->series[rows->count++] = catalog->all[i];
    qsort_r(rows->series, rows->count, sizeof(void *), by_weight, (void *)section);
    return 0;
}

int ct_section_print(const struct ct_section *section, const struct ct_analysis *analysis,
                     struct ct_rows rows, struct ct_table *grid, struct ct_error *error)
{
    static const struct ct_series blank = {.place = &nowhere};

    grid->origin = analysis->origin;
    grid->hide_empty = true;
    for (size_t i = 0; i < rows.count; i++) {
        section->put(grid, analysis, rows.series[i]);
        ct_table_end_row(grid);
    }
    if (rows.count == 0) {
        section->put(grid, analysis, &blank);
        ct_table_drop_row(grid);
    }
    return ct_table_finish(grid, error);
}
