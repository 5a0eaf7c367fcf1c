#include "report/page.h"

#include <stdlib.h>

#include "analysis/explain.h"
#include "report/chart_json.h"
#include "report/tables.h"
#include "report/verdict.h"
#include "table/cell.h"
#include "table/memory_file.h"

#define PAGE_BYTES 4900000 /* the tables get what the other parts leave of this */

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

static void put_foot(FILE *out, const struct ct_chart_data *charts, const char *title)
{
    fputs("</main>\n<footer>Times count from the trace's start. Percentiles are within 0.1%. "
          "Jitter is the standard deviation of a period.</footer>\n"
          "<script id=data type=application/json>",
          out);
    ct_report_write_chart_json(out, charts, title);
    fputs("</script>\n<script>\n", out);
    fwrite(script, 1, sizeof script, out);
    fputs("</script></body></html>\n", out);
}

void ct_report_write(FILE *out, const struct ct_chart_data *charts, const char *title)
{
    struct ct_memory_file top, foot;

    put_head(ct_memory_file_open(&top), charts->analysis, title);
    ct_report_write_verdict(top.out, charts);
    fputs(
        "<div id=charts><noscript><p class=note>The charts need JavaScript.</p></noscript></div>\n",
        top.out);
    put_foot(ct_memory_file_open(&foot), charts, title);
    fputs(ct_memory_file_close(&top), out);
    ct_memory_file_close(&foot);
    ct_report_write_tables(out, charts, PAGE_BYTES - CT_MIN(top.size + foot.size, PAGE_BYTES));
    fputs(foot.text, out);
    free(top.text);
    free(foot.text);
}
