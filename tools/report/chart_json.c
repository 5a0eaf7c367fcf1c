#include "report/chart_json.h"

#include <inttypes.h>
#include <math.h>

#include "analysis/explain.h"
#include "table/cell.h"

#define HISTOGRAM_BINS 60
#define LANES_MAX 24
#define EXCERPT_BYTES (110 * CT_KIB)

static void put_number(FILE *out, const char *key, uint64_t value)
{
    fprintf(out, ",\"%s\":%" PRIu64, key, value);
}

/* A budget of 0 means none, unless "zeroBudget" follows it. */
static void put_budget(FILE *out, bool has_budget, uint64_t budget)
{
    put_number(out, "budget", has_budget ? budget : 0);
    if (has_budget && budget == 0)
        fputs(",\"zeroBudget\":true", out);
}

static void open_named_object(FILE *out, const struct ct_series *series)
{
    ct_print_escaped(out, "{\"name\":", CT_STYLE_JSON,
                     ct_sentence_of("%.*s", CT_SHORT_NAME(series->name)).text);
}

/* The bins are of equal width: on a logarithmic scale if the values spread widely, else linear. */
static void put_histogram(FILE *out, const struct ct_histogram *values)
{
    uint64_t bins[HISTOGRAM_BINS] = {0};
    double low = (double)CT_MAX(values->min, 1);
    double high = fmax((double)values->max, low * 1.06 + 1); /* so a bin is at least a bucket */
    bool logarithmic = high > 4 * low;

    for (struct ct_histogram_cursor at = {0}; ct_histogram_next(values, &at);) {
        double value = fmax((double)at.value, low);
        double share =
            logarithmic ? log(value / low) / log(high / low) : (value - low) / (high - low);

        bins[CT_MIN((size_t)(share * HISTOGRAM_BINS), HISTOGRAM_BINS - 1)] += at.count;
    }
    fprintf(out, ",\"histogram\":{\"low\":%.0f,\"high\":%.1f,\"logarithmic\":%s,\"bins\":[", low,
            high, logarithmic ? "true" : "false");
    for (size_t i = 0; i < HISTOGRAM_BINS; i++)
        fprintf(out, "%s%" PRIu64, i ? "," : "", bins[i]);
    fputs("]}", out);
    put_number(out, "p50", ct_histogram_percentile(values, 50));
    put_number(out, "p99", ct_histogram_percentile(values, 99));
    put_number(out, "p999", ct_histogram_percentile(values, 99.9));
    put_number(out, "max", values->max);
}

static void put_trend(FILE *out, const struct ct_analysis *analysis, const struct ct_trend *trend)
{
    const struct ct_series *series = trend->series;
    const char *comma = "";

    open_named_object(out, series);
    ct_print_escaped(out, ",\"kind\":", CT_STYLE_JSON, ct_series_type_name(series->type));
    ct_print_escaped(out, ",\"where\":", CT_STYLE_JSON, ct_explain_owner(analysis, series).text);
    put_number(out, "count", series->values.count);
    put_budget(out, series->type == CT_SERIES_SPAN && series->span.budgeted, series->span.budget);
    if (series->type != CT_SERIES_COUNTER)
        put_histogram(out, &series->values);
    fputs(",\"trend\":[", out);
    for (size_t i = 0; i < CT_TREND_BINS; i++) {
        const struct ct_trend_bin *bin = &trend->bins[i];
        double mean = fmin(fmax(bin->sum / (double)CT_MAX(bin->count, 1), bin->min), bin->max);

        if (bin->count) {
            fprintf(out, "%s[%zu,%.12g,%.12g,%.12g]", comma, i, bin->min, mean, bin->max);
            comma = ",";
        }
    }
    fputs("]}", out);
}

/* The rows of a gantt chart: the numbers of its threads, in order of appearance. */
struct lanes {
    uint32_t threads[LANES_MAX];
    size_t count;
};

/* Finds or adds the thread's lane. Returns LANES_MAX if there is no room for it. */
static size_t lane_of(struct lanes *lanes, uint32_t thread)
{
    size_t lane = 0;

    while (lane < lanes->count && lanes->threads[lane] != thread)
        lane++;
    if (lane == lanes->count && lane < LANES_MAX)
        lanes->threads[lanes->count++] = thread;
    return lane;
}

/* Times count from the case's start, so that they are exact as doubles. Returns how many it put. */
static size_t put_items(FILE *out, const struct ct_excerpt *excerpt, struct lanes *lanes)
{
    size_t bytes = 0, count = 0;

    for (size_t i = 0; i < excerpt->count && bytes < EXCERPT_BYTES; i++) {
        const struct ct_gantt_item *item = &excerpt->items[i];
        size_t lane = lane_of(lanes, item->thread);
        struct ct_buffer name = {0};

        ct_cell_format(&name, ct_text_cell(item->name), CT_STYLE_JSON, 0);
        if (lane < LANES_MAX)
            bytes += (unsigned)fprintf(
                out,
                "%s[\"%s\",%s,%zu,%" PRIu32 ",%" PRId64 ",%" PRIu64 ",%d,%" PRIu64 ",%" PRIu64 "]",
                count++ ? "," : "", item->kind, name.data, lane, item->depth,
                (int64_t)(item->start - excerpt->focus->start), item->end - item->start, item->cut,
                item->flow, item->flow_age);
        ct_buffer_free(&name);
    }
    return count;
}

static void put_excerpt(FILE *out, const struct ct_analysis *analysis,
                        const struct ct_excerpt *excerpt)
{
    const struct ct_worst_case *focus = excerpt->focus;
    struct lanes lanes = {{focus->thread->number}, 1};

    open_named_object(out, excerpt->span);
    ct_print_escaped(out, ",\"what\":", CT_STYLE_JSON,
                     ct_explain_case_and_excess(analysis, excerpt->span, focus).text);
    ct_print_escaped(out, ",\"cause\":", CT_STYLE_JSON, ct_explain_cause(analysis, focus).text);
    ct_print_escaped(out, ",\"why\":", CT_STYLE_JSON, ct_explain_reason(excerpt->span, focus).text);
    put_number(out, "start", focus->start - CT_MIN(analysis->origin, focus->start));
    put_number(out, "duration", focus->duration);
    put_budget(out, focus->has_budget, focus->budget);
    fprintf(out, ",\"wake\":%" PRId64, focus->wake);
    put_number(out, "before", focus->start - excerpt->from);
    put_number(out, "after", excerpt->to - focus->start - focus->duration);
    fputs(",\"items\":[", out);

    size_t shown = put_items(out, excerpt, &lanes);

    fputs("]", out);
    put_number(out, "omitted", excerpt->seen - shown);
    for (size_t i = 0; i < lanes.count; i++)
        ct_print_escaped(out, i ? "," : ",\"lanes\":[", CT_STYLE_JSON,
                         ct_explain_thread(analysis, analysis->threads[lanes.threads[i] - 1]).text);
    fputs("]}", out);
}

void ct_report_write_chart_json(FILE *out, const struct ct_chart_data *charts)
{
    const struct ct_analysis *analysis = charts->analysis;

    fprintf(out, "{\"bins\":%d", CT_TREND_BINS);
    put_number(out, "start", analysis->start - analysis->origin);
    put_number(out, "end", analysis->end - analysis->origin);
    fputs(",\n\"series\":[", out);
    for (size_t i = 0; i < charts->trend_count; i++) {
        fputs(i ? ",\n" : "\n", out);
        put_trend(out, analysis, &charts->trends[i]);
    }
    fputs("],\n\"excerpts\":[", out);
    for (size_t i = 0; i < charts->excerpt_count; i++) {
        fputs(i ? ",\n" : "\n", out);
        put_excerpt(out, analysis, &charts->excerpts[i]);
    }
    fputs("]}", out);
}
