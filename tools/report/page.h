/* Writes a report's page. The verdict and tables are plain HTML; only charts need the script. */
#pragma once

#include <stdio.h>

#include "report/chart_data.h"

/* `title` names the trace. The caller checks `out` for errors. */
void ct_report_write(FILE *out, const struct ct_chart_data *charts, const char *title);
