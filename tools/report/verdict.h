/* Writes the top of a report: a headline that judges the run, and the findings behind it. */
#pragma once

#include <stdio.h>

#include "report/chart_data.h"

void ct_report_write_verdict(FILE *out, const struct ct_chart_data *charts);
