/* Measures the time from each marker of a flow to each later one, by their names. */
#pragma once

#include "analysis/analysis.h"
#include "analysis/flow_history.h"

/* The series FROM->TO for two sites of names; NULL if the table of flows is full. */
struct ct_series *ct_flow_path_of(struct ct_analysis *analysis, uint32_t from, uint32_t to,
                                  const struct ct_analysed_thread *thread);

/* Counts the paths that lead to `marker`, which is not yet in the flow's history. */
void ct_flow_paths_add(struct ct_analysis *analysis, const struct ct_flow *flow,
                       const struct ct_flow_marker *marker);
