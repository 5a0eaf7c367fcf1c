/* What `why` and `run` print: the misses by cause, the hazards, and the slowest flows. */
#pragma once

#include <stdio.h>

#include "analysis/gaps.h"
#include "causes/findings.h"
#include "input/clip.h"
#include "report/slow_flows.h"

#define CT_WHY_TOP 10

/* What is known of one trace or of several. Set `findings`, and zero the rest. */
struct ct_why {
    struct ct_findings *findings;
    struct ct_gaps gaps;
    struct ct_slow_flows flows; /* for the caller to free */
};

/* Adds a trace. Warns of a crash or of drops, which may hide a miss. */
int ct_why_read(struct ct_why *why, const char *path, const struct ct_interval *interval,
                struct ct_error *error);

/* At most `top` causes for each loop, and as many hazards and flows. */
void ct_why_print(FILE *out, const struct ct_why *why, size_t top);
void ct_why_print_json(FILE *out, const struct ct_why *why);
