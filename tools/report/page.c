#include "report/page.h"

#include "analysis/explain.h"
#include "analysis/sections.h"
#include "report/chart_json.h"
#include "report/verdict.h"

#define TABLE_ROWS 100

/* The build turns the files of page/ into these lists of bytes. */
static const unsigned char style[] = {
#include "style.inc"
};
static const unsigned char script[] = {
#include "script.inc"
};

static void put_head(FILE *out, const struct ct_analysis *analysis, const char *title)
{
    ct_print_escaped(out,
                     "<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8>\n"
                     "<meta name=viewport content='width=device-width, initial-scale=1'>\n"
                     "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
                     "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n<title>",
                     CT_STYLE_HTML, title);
    fputs(": cactus-trace report</title>\n<style>\n", out);
    fwrite(style, 1, sizeof style, out);
    ct_print_escaped(out, "</style></head><body>\n<header><h1>", CT_STYLE_HTML, title);
    ct_print_escaped(out, "</h1><p>", CT_STYLE_HTML, ct_explain_extent(analysis).text);
    fputs("</p></header>\n<main>\n", out);
}

static void put_table(FILE *out, const struct ct_analysis *analysis,
                      const struct ct_section *section)
{
    struct ct_table table = {.out = out, .style = CT_STYLE_HTML};
    struct ct_series_list rows = ct_section_rows(section, analysis);
    size_t omitted = rows.count - CT_MIN(rows.count, TABLE_ROWS);

    rows.count -= omitted;
    if (rows.count) {
        fprintf(out, "<section id=table-%s><h2>%s</h2><div class='card table'>\n", section->key,
                section->title);
        ct_section_print(section, analysis, rows, &table);
        if (omitted)
            fprintf(out, "<p class=note>And %s more, which <code>stats --top 0</code> lists.</p>",
                    ct_format_count(omitted).text);
        fputs("</div></section>\n", out);
    }
    ct_free(rows.series);
}

void ct_report_write(FILE *out, const struct ct_chart_data *charts, const char *title)
{
    put_head(out, charts->analysis, title);
    ct_report_write_verdict(out, charts);
    fputs(
        "<div id=charts><noscript><p class=note>The charts need JavaScript.</p></noscript></div>\n",
        out);
    for (size_t i = 0; i < CT_SECTION_COUNT; i++)
        put_table(out, charts->analysis, &ct_sections[i]);
    fputs("</main>\n<footer>Times count from the trace's start. Percentiles are within 0.1%. "
          "Jitter is the standard deviation of a period.</footer>\n"
          "<script id=data type=application/json>",
          out);
    ct_report_write_chart_json(out, charts);
    fputs("</script>\n<script>\n", out);
    fwrite(script, 1, sizeof script, out);
    fputs("</script></body></html>\n", out);
}
