/* Writes the top of a report: a headline that judges the run, and the findings behind it. */
#ifndef CT_REPORT_VERDICT_H
#define CT_REPORT_VERDICT_H

#include <stdio.h>

#include "report/chart_data.h"

void ct_report_write_verdict(FILE *out, const struct ct_chart_data *charts);

#endif
