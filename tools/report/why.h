/* What `why` and `run` print: the misses by cause, and the hazards. */
#pragma once

#include <stdio.h>

#include "causes/findings.h"
#include "input/clip.h"

#define CT_WHY_TOP 10

/* Reads a trace into the findings. Warns of a crash or of drops, which may hide a miss. */
int ct_why_read(struct ct_findings *findings, const char *path, const struct ct_interval *interval,
                struct ct_error *error);

/* At most `top` causes for each loop, and as many hazards. */
void ct_why_print(FILE *out, const struct ct_findings *findings, size_t top);
void ct_why_print_json(FILE *out, const struct ct_findings *findings);
