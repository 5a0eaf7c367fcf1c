#include "report/chart_json.h"

#include <inttypes.h>
#include <math.h>

#include "analysis/explain.h"
#include "causes/words.h"
#include "table/cell.h"

#define LANES_MAX 64
#define EXCERPT_BYTES (72 * CT_KIB)
#define NAME_BYTES 300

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

static void put_text(FILE *out, const char *key, const char *text)
{
    ct_print_escaped(out, ct_sentence_of(",\"%s\":", key).text, CT_STYLE_JSON, text);
}

static void open_named_object(FILE *out, const struct ct_series *series)
{
    const size_t length = ct_text_fit(series->name, series->length, NAME_BYTES);

    ct_print_escaped(
        out, "{\"name\":", CT_STYLE_JSON,
        ct_sentence_of("%.*s%s", (int)length, series->name, length < series->length ? "..." : "")
            .text);
    put_text(out, "kind", ct_series_type_name(series->type));
}

static void put_histogram(FILE *out, const struct ct_trend *trend)
{
    const struct ct_histogram *values = &trend->series->values;

    fprintf(out, ",\"histogram\":{\"low\":%.0f,\"high\":%.1f,\"logarithmic\":%s,\"bins\":[",
            trend->low, trend->high, trend->is_logarithmic ? "true" : "false");
    for (size_t i = 0; i < CT_HISTOGRAM_BINS; i++)
        fprintf(out, "%s[%" PRIu64 ",%" PRIu64 "]", i ? "," : "", trend->histogram[i].count,
                trend->histogram[i].misses);
    fputs("]}", out);
    put_number(out, "p50", ct_histogram_percentile(values, 50));
    put_number(out, "p99", ct_histogram_percentile(values, 99));
    put_number(out, "p999", ct_histogram_percentile(values, 99.9));
    put_number(out, "max", values->max);
}

static void put_trend(FILE *out, const struct ct_analysis *analysis, const struct ct_trend *trend)
{
    const struct ct_series *series = trend->series;
    const bool is_counter = series->type == CT_SERIES_COUNTER;
    const char *comma = "";

    open_named_object(out, series);
    put_text(out, "where", ct_explain_owner(analysis, series).text);
    put_number(out, "count", series->values.count);
    put_budget(out, series->type == CT_SERIES_SPAN && series->span.budgeted, series->span.budget);
    if (!is_counter)
        put_histogram(out, trend);
    fputs(",\"trend\":[", out);
    for (size_t i = 0; i < CT_TREND_BINS; i++) {
        const struct ct_trend_bin *bin = &trend->bins[i];
        const double mean =
            fmin(fmax(bin->sum / (double)CT_MAX(bin->count, 1), bin->min), bin->max);

        if (!bin->count)
            continue;
        fprintf(out, "%s[%zu,%.16g,%.16g,%.16g,%" PRIu64 "]", comma, i, bin->min,
                is_counter ? bin->last : round(mean), bin->max, bin->misses);
        comma = ",";
    }
    fputs("]}", out);
}

/* The rows of a gantt chart: the numbers of its threads, in order of appearance. */
struct lanes {
    uint32_t threads[LANES_MAX];
    size_t count;
    size_t name_bytes; /* that all but the first will take */
};

/* As put_text() would print it. */
static size_t json_length(const char *text)
{
    struct ct_buffer json = {0};

    ct_cell_format(&json, ct_text_cell(text), CT_STYLE_JSON, 0);

    const size_t length = json.length;

    ct_buffer_free(&json);
    return length;
}

/* Finds or adds the thread's lane. Returns LANES_MAX if there is no room for it. */
static size_t lane_of(struct lanes *lanes, const struct ct_analysis *analysis, uint32_t thread)
{
    size_t lane = 0;

    while (lane < lanes->count && lanes->threads[lane] != thread)
        lane++;
    if (lane == lanes->count && lane < LANES_MAX) {
        lanes->threads[lanes->count++] = thread;
        lanes->name_bytes +=
            json_length(ct_explain_thread(analysis, analysis->threads[thread - 1]).text);
    }
    return lane;
}

/* Times count from the case's start, so that they are exact as doubles. Returns how many it put. */
static size_t put_items(FILE *out, const struct ct_analysis *analysis,
                        const struct ct_excerpt *excerpt, struct lanes *lanes)
{
    const long start = ftell(out);
    size_t count = 0;

    for (size_t i = 0;
         i < excerpt->count && (size_t)(ftell(out) - start) + lanes->name_bytes < EXCERPT_BYTES;
         i++) {
        const struct ct_gantt_item *item = &excerpt->items[i];
        const size_t lane = lane_of(lanes, analysis, item->thread);

        if (lane == LANES_MAX)
            continue;
        fprintf(out, "%s[\"%s\"", count++ ? "," : "", item->kind);
        ct_print_escaped(out, ",", CT_STYLE_JSON, item->name);
        fprintf(out, ",%zu,%" PRIu32 ",%" PRId64 ",%" PRIu64 ",%d,%d", lane, item->depth,
                (int64_t)(item->start - excerpt->focus->start), item->end - item->start, item->cut,
                item->is_miss);
        if (item->flow)
            fprintf(out, ",%" PRIu64 ",\"0x%" PRIx64 "\",%" PRIu64 ",%" PRIu64, item->flow,
                    item->flow_id, item->flow_age, item->hop_age);
        fputc(']', out);
    }
    return count;
}

static void put_stack(FILE *out, const struct ct_part *cause)
{
    fputs(",\"stack\":[", out);
    for (size_t i = cause->first_frame; cause->stack && i < cause->stack->count; i++) {
        const struct ct_site *site = ct_site(cause->stack->frames[i]);
        struct ct_sentence frame = ct_sentence_of("%.*s", CT_SHORT_NAME(site->name));

        if (*site->file)
            ct_sentence_add(&frame, " (%.*s:%" PRIu32 ")", CT_SHORT_NAME(basename(site->file)),
                            site->line);
        ct_print_escaped(out, i > cause->first_frame ? "," : "", CT_STYLE_JSON, frame.text);
    }
    fputc(']', out);
}

static void put_cause(FILE *out, const struct ct_miss *miss)
{
    const struct ct_part *cause = miss->parts;
    const struct ct_sentence stack = ct_describe_stack(cause->stack, cause->first_frame);
    struct ct_sentence details[CT_DETAILS_MAX];
    const size_t count = ct_describe_details(miss, details);

    ct_print_escaped(out, ",\"cause\":{\"lines\":[", CT_STYLE_JSON,
                     ct_describe_part(miss, cause).text);
    for (size_t i = 0; i < count; i++)
        if (!stack.length || !strstr(details[i].text, stack.text))
            ct_print_escaped(out, ",", CT_STYLE_JSON, details[i].text);
    fputc(']', out);
    put_text(out, "culprit", cause->culprit ? cause->culprit : "");
    put_stack(out, cause);
    fputc('}', out);
}

static void put_explanation(FILE *out, const struct ct_analysis *analysis,
                            const struct ct_excerpt *excerpt)
{
    const struct ct_worst_case *focus = excerpt->focus;
    const struct ct_miss *miss = ct_miss_of_case(analysis, focus);

    put_text(out, "what", ct_explain_case_and_excess(analysis, excerpt->series, focus).text);
    for (size_t i = 0; i < ct_reason_count(focus); i++)
        ct_print_escaped(out, i ? "," : ",\"why\":[", CT_STYLE_JSON,
                         ct_explain_reason_at(analysis, excerpt->series, focus, i).text);
    fputc(']', out);
    if (miss)
        put_cause(out, miss);
}

static void put_excerpt(FILE *out, const struct ct_chart_data *charts,
                        const struct ct_excerpt *excerpt)
{
    const struct ct_analysis *analysis = charts->analysis;
    const struct ct_worst_case *focus = excerpt->focus;
    struct lanes lanes = {{focus->thread->number}, 1, 0};

    open_named_object(out, excerpt->series);
    put_text(out, "anchor", ct_excerpt_anchor(excerpt, analysis->origin).text);
    fprintf(out, ",\"series\":%d",
            charts->trend_of[excerpt->series->type][excerpt->series->number] - 1);
    put_explanation(out, analysis, excerpt);
    put_number(out, "start", focus->start - CT_MIN(analysis->origin, focus->start));
    put_number(out, "duration", focus->duration);
    put_budget(out, focus->has_budget, focus->budget);
    fprintf(out, ",\"wake\":%" PRId64, focus->wake);
    put_number(out, "flow", focus->flow_serial);
    put_number(out, "before", focus->start - excerpt->from);
    put_number(out, "after", excerpt->to - focus->start - focus->duration);
    fputs(",\"items\":[", out);

    const size_t shown = put_items(out, analysis, excerpt, &lanes);
    const size_t threads = excerpt->thread_count + !excerpt->has_thread[focus->thread->number];

    fputs("]", out);
    put_number(out, "omitted", excerpt->seen - shown);
    put_number(out, "omittedLanes", threads - lanes.count);
    for (size_t i = 0; i < lanes.count; i++)
        ct_print_escaped(out, i ? "," : ",\"lanes\":[", CT_STYLE_JSON,
                         ct_explain_thread(analysis, analysis->threads[lanes.threads[i] - 1]).text);
    fputs("]}", out);
}

static void put_gaps(FILE *out, const struct ct_analysis *analysis)
{
    fputs(",\"gaps\":[", out);
    for (size_t i = 0, count = 0; i < analysis->gaps.kept_count; i++) {
        const struct ct_found_gap *found = &analysis->gaps.kept[i];
        const uint64_t from = found->time - CT_MIN(analysis->origin, found->time);

        if (found->gap.flags & CT_GAP_HAS_END)
            fprintf(out, "%s[%" PRIu64 ",%" PRIu64 "]", count++ ? "," : "", from,
                    found->gap.duration);
    }
    fputc(']', out);
}

void ct_report_write_chart_json(FILE *out, const struct ct_chart_data *charts, const char *file)
{
    const struct ct_analysis *analysis = charts->analysis;

    fprintf(out, "{\"bins\":%d", CT_TREND_BINS);
    put_number(out, "start", analysis->start - analysis->origin);
    put_number(out, "end", analysis->end - analysis->origin);
    put_text(out, "file", file);
    put_number(out, "unchartedTimes",
               charts->uncharted[CT_SERIES_SPAN] + charts->uncharted[CT_SERIES_LOOP] +
                   charts->uncharted[CT_SERIES_FLOW]);
    put_number(out, "unchartedCounters", charts->uncharted[CT_SERIES_COUNTER]);
    put_gaps(out, analysis);
    fputs(",\n\"series\":[", out);
    for (size_t i = 0; i < charts->trend_count; i++) {
        fputs(i ? ",\n" : "\n", out);
        put_trend(out, analysis, &charts->trends[i]);
    }
    fputs("],\n\"excerpts\":[", out);
    for (size_t i = 0; i < charts->excerpt_count; i++) {
        fputs(i ? ",\n" : "\n", out);
        put_excerpt(out, charts, &charts->excerpts[i]);
    }
    fputs("]}", out);
}
