/* The report's tables: the warnings and errors, and those of `stats`. */
#pragma once

#include <stdio.h>

#include "report/chart_data.h"

/* They take at most about `bytes`. A table that cannot have all of its rows says so. */
void ct_report_write_tables(FILE *out, const struct ct_chart_data *charts, size_t bytes);
