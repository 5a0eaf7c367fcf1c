/* Writes the charts' data as JSON, for the page's script. page/data.js describes its types. */
#pragma once

#include <stdio.h>

#include "report/chart_data.h"

/* `out` must be able to tell its position. `file` is the trace's name. */
void ct_report_write_chart_json(FILE *out, const struct ct_chart_data *charts, const char *file);
