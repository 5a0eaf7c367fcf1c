#include "report/slow_flows.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analysis/explain.h"
#include "analysis/key_series.h"
#include "cli/xalloc.h"
#include "table/cell.h"
#include "table/memory_file.h"

/* One flow, and what it is from. */
struct source {
    const struct ct_analysis *analysis;
    const struct ct_series *series;
    const char *file;
};

static void put_text(FILE *out, const struct source *source)
{
    const struct ct_worst_case *worst = source->series->worst.longest;
    struct ct_sentence line = ct_sentence_of(
        "The slowest flow %.*s, 0x%" PRIx64 "%s%s, %s", CT_SHORT_NAME(source->series->name),
        worst->flow_id, source->file ? " in " : "", source->file ? source->file : "",
        ct_explain_case_and_excess(source->analysis, source->series, worst).text);

    ct_print_line(out, "\n", &line);
    for (size_t i = 0; i < worst->hop_count; i++) {
        line = ct_explain_hop(source->analysis, &worst->hops[i]);
        ct_print_line(out, "  ", &line);
    }
}

static void put_hop_json(FILE *out, const struct ct_analysis *analysis, const struct ct_hop *hop)
{
    ct_print_escaped(out, "{\"from\": ", CT_STYLE_JSON, hop->from);
    ct_print_escaped(out, ", \"to\": ", CT_STYLE_JSON, hop->to);
    ct_print_escaped(out, ", \"thread\": ", CT_STYLE_JSON, hop->receiver->name);
    fprintf(out,
            ", \"duration_ns\": %" PRIu64 ", \"waiting_ns\": %" PRIu64 ", \"working_ns\": %" PRIu64,
            hop->duration, ct_hop_waiting(hop), hop->duration - ct_hop_waiting(hop));
    ct_print_escaped(out, ", \"text\": ", CT_STYLE_JSON, ct_explain_hop(analysis, hop).text);
    fputc('}', out);
}

static void put_json(FILE *out, const struct source *source)
{
    const struct ct_worst_case *worst = source->series->worst.longest;

    ct_print_escaped(out, "{\"name\": ", CT_STYLE_JSON, source->series->name);
    fprintf(out, ", \"id\": \"0x%" PRIx64 "\", \"at_ns\": %" PRIu64 ", \"duration_ns\": %" PRIu64,
            worst->flow_id, worst->start, worst->duration);
    if (source->file)
        ct_print_escaped(out, ", \"trace\": ", CT_STYLE_JSON, source->file);
    for (size_t i = 0; i < worst->hop_count; i++) {
        fputs(i ? ", " : ", \"hops\": [", out);
        put_hop_json(out, source->analysis, &worst->hops[i]);
    }
    fputs("]}", out);
}

static char *text_from(void (*put)(FILE *, const struct source *), const struct source *source)
{
    struct ct_memory_file file;

    put(ct_memory_file_open(&file), source);
    return ct_memory_file_close(&file);
}

static void free_item(const struct ct_slow_flow *item)
{
    free(item->name);
    free(item->text);
    free(item->json);
}

/* It takes the place of a faster flow of its name, or else in a full list of the fastest. */
static void add(struct ct_slow_flows *flows, const struct source *source)
{
    const uint64_t duration = source->series->values.max;
    size_t at = 0;

    while (at < flows->count && at + 1 < CT_SLOW_FLOWS_MAX &&
           strcmp(flows->items[at].name, source->series->name) != 0)
        at++;
    if (at < flows->count && strcmp(flows->items[at].name, source->series->name) != 0)
        flows->truncated = true;
    if (at == flows->count)
        flows->count++;
    else if (flows->items[at].duration < duration)
        free_item(&flows->items[at]);
    else
        return;
    for (; at > 0 && flows->items[at - 1].duration < duration; at--)
        flows->items[at] = flows->items[at - 1];
    flows->items[at] =
        (struct ct_slow_flow){ct_allocated(strdup(source->series->name)),
                              text_from(put_text, source), text_from(put_json, source), duration};
}

void ct_slow_flows_add(struct ct_slow_flows *flows, const struct ct_analysis *analysis,
                       const char *file)
{
    /* One more than are kept, so that add() sees when the list is too short. */
    const struct ct_series *slowest[CT_SLOW_FLOWS_MAX + 1];
    const size_t count = ct_key_series(analysis, CT_SERIES_FLOW, slowest, CT_COUNT(slowest));

    for (size_t i = 0; i < count; i++)
        add(flows, &(struct source){analysis, slowest[i], file});
}

void ct_slow_flows_print(FILE *out, const struct ct_slow_flows *flows, size_t top)
{
    for (size_t i = 0; i < CT_MIN(flows->count, top); i++)
        fputs(flows->items[i].text, out);
    if (flows->count > top)
        fprintf(out, "\nand %s more flow%s, which --top 0 lists\n", CT_COUNTED(flows->count - top));
    if (flows->truncated)
        fprintf(out,
                "\nThe flows have more than %d names, and the fastest are left out here; "
                "`stats --table flows --top 0` lists them\n",
                CT_SLOW_FLOWS_MAX);
}

void ct_slow_flows_print_json(FILE *out, const struct ct_slow_flows *flows)
{
    for (size_t i = 0; i < flows->count; i++)
        fprintf(out, "%s\n    %s", i ? "," : "", flows->items[i].json);
}

void ct_slow_flows_free(struct ct_slow_flows *flows)
{
    while (flows->count)
        free_item(&flows->items[--flows->count]);
}
