/* Runs an analysis: the sink that takes the events, and two ways to feed it a stored trace. */
#pragma once

#include "analysis/analysis.h"
#include "input/input.h"

/* After each stop of its sink, the results cover all windows so far. */
struct ct_analysis *ct_analysis_new(const struct ct_analysis_options *options);
void ct_analysis_free(struct ct_analysis *analysis);

/* Each stores a new analysis in `*analysis`, which the caller frees even after a failure. */
int ct_analyse(struct ct_analysis **analysis, struct ct_input *input,
               const struct ct_analysis_options *options, struct ct_error *error);
int ct_analyse_file(struct ct_analysis **analysis, const char *path,
                    const struct ct_interval *interval, const struct ct_analysis_options *options,
                    struct ct_error *error);
