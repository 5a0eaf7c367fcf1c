#include "report/tables.h"

#include <stdlib.h>

#include "analysis/explain.h"
#include "analysis/sections.h"
#include "table/memory_file.h"

struct report_table {
    const struct ct_section *section; /* NULL for the log */
    struct ct_series_list rows;       /* for the log, only the count */
    uint64_t total;                   /* of rows, with those that are not at hand */
    size_t shown;
    struct ct_memory_file html;
};

static void print_log(const struct ct_chart_data *charts, size_t count, struct ct_table *table)
{
    table->origin = charts->analysis->origin;
    for (const struct ct_kept_log *log = charts->logs; log < charts->logs + count; log++) {
        ct_table_put(table, NULL, "at", CT_UINT_CELL(TIME, log->time));
        ct_table_put(table, NULL, "level", ct_text_cell(ct_level_name(log->level)));
        ct_table_put(table, NULL, "message", ct_text_cell(log->text));
        ct_table_put(table, NULL, "thread",
                     ct_text_cell(ct_explain_thread(charts->analysis, log->thread).text));
        ct_table_end_row(table);
    }
    ct_table_finish(table);
}

/* Replaces its `html` with that of the first `shown` rows. */
static void render(struct report_table *self, const struct ct_chart_data *charts, size_t shown)
{
    const struct ct_section *section = self->section;

    free(self->html.text);

    struct ct_table table = {.out = ct_memory_file_open(&self->html), .style = CT_STYLE_HTML};

    self->shown = shown;
    fprintf(table.out, "<section id=table-%s><h2>%s</h2><div class='card table'><div class=rows>\n",
            section ? section->key : "log", section ? section->title : "Warnings and errors");
    if (section)
        ct_section_print(section, charts->analysis,
                         (struct ct_series_list){self->rows.series, shown}, &table);
    else
        print_log(charts, shown, &table);
    fputs("</div>", table.out);
    if (shown < self->total)
        fprintf(table.out,
                "<p class=note>The page has no room for %s more row%s. <code>cactus-trace "
                "%s%s</code> lists them all.</p>",
                CT_COUNTED(self->total - shown),
                section ? "stats FILE --top 0 --table " : "sql FILE 'select * from log'",
                section ? section->key : "");
    fputs("</div></section>\n", table.out);
    ct_memory_file_close(&self->html);
}

static int by_size(const void *left, const void *right)
{
    const struct report_table *a = *(struct report_table *const *)left,
                              *b = *(struct report_table *const *)right;

    return (a->html.size > b->html.size) - (a->html.size < b->html.size);
}

/* Each table gets an equal share, and what the small ones do not need goes to the large ones. */
static void fit(struct report_table **tables, size_t count, const struct ct_chart_data *charts,
                size_t bytes)
{
    qsort(tables, count, sizeof(void *), by_size);
    for (size_t i = 0; i < count; i++) {
        struct report_table *table = tables[i];
        const size_t share = bytes / (count - i);

        while (table->html.size > share && table->shown > 1)
            render(table, charts, CT_MAX(table->shown * share / table->html.size * 49 / 50, 1));
        bytes -= CT_MIN(table->html.size, bytes);
    }
}

void ct_report_write_tables(FILE *out, const struct ct_chart_data *charts, size_t bytes)
{
    const struct ct_analysis *analysis = charts->analysis;
    struct report_table tables[1 + CT_SECTION_COUNT] = {
        {.rows.count = charts->log_count,
         .total = analysis->logs[CT_WARN] + analysis->logs[CT_ERROR]}};
    struct report_table *used[CT_COUNT(tables)];
    size_t count = 0;

    for (struct report_table *table = tables; table < tables + CT_COUNT(tables); table++) {
        if (table > tables) {
            table->section = &ct_sections[table - tables - 1];
            table->rows = ct_section_rows(table->section, analysis);
            table->total = table->rows.count;
        }
        if (table->rows.count)
            render(used[count++] = table, charts, table->rows.count);
    }
    fit(used, count, charts, bytes);
    for (struct report_table *table = tables; table < tables + CT_COUNT(tables); table++) {
        fputs(table->html.text ? table->html.text : "", out);
        free(table->html.text);
        ct_free(table->rows.series);
    }
}
