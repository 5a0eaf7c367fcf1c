/* Puts the results of an analysis into words. Use the text as in ct_explain_loss(...).text. */
#pragma once

#include "analysis/analysis.h"
#include "table/human_text.h"

/* "robot 4211" */
struct ct_sentence ct_explain_process(const struct ct_analysed_thread *thread);

/* "control", or in a trace of several processes "control (robot 4211)". */
struct ct_sentence ct_explain_thread(const struct ct_analysis *analysis,
                                     const struct ct_analysed_thread *thread);

/* The thread of a loop, or the process of a counter if there are several. Otherwise empty. */
struct ct_sentence ct_explain_owner(const struct ct_analysis *analysis,
                                    const struct ct_series *series);

/* What a case of the series is: "tick", "a period of control" or "the flow imu". */
struct ct_sentence ct_explain_subject(const struct ct_series *series);

/* "took 1.402 ms at 3.214567 s on control" */
struct ct_sentence ct_explain_case(const struct ct_analysis *analysis,
                                   const struct ct_worst_case *worst);

/* The same, and where they apply ", 6.8 times its median and 402.0 us over its budget". */
struct ct_sentence ct_explain_case_and_excess(const struct ct_analysis *analysis,
                                              const struct ct_series *span,
                                              const struct ct_worst_case *worst);

/* The explanation of a case that is a miss, if the trace has evidence for one; or NULL. */
const struct ct_miss *ct_miss_of_case(const struct ct_analysis *analysis,
                                      const struct ct_worst_case *worst);

/* Whether its cause says more than ct_explain_reason() does. `miss` may be NULL. */
bool ct_cause_adds_to_reason(const struct ct_miss *miss);

/* If so, the miss in words; otherwise empty. */
struct ct_sentence ct_explain_cause(const struct ct_analysis *analysis,
                                    const struct ct_worst_case *worst);

/* "preempted for 1.100 ms; 1.250 ms in solve (usually 80.00 us)". For a flow, its worst hop. */
struct ct_sentence ct_explain_reason(const struct ct_analysis *analysis,
                                     const struct ct_series *series,
                                     const struct ct_worst_case *worst);

/* "imu->filter took 5.000 ms: 4.000 ms waiting for fusion, 1.000 ms working in update" */
struct ct_sentence ct_explain_hop(const struct ct_analysis *analysis, const struct ct_hop *hop);

/* The reason in full, as lines: for a flow, one for each hop. */
static inline size_t ct_reason_count(const struct ct_worst_case *worst)
{
    return CT_MAX(worst->hop_count, 1);
}

struct ct_sentence ct_explain_reason_at(const struct ct_analysis *analysis,
                                        const struct ct_series *series,
                                        const struct ct_worst_case *worst, size_t index);

/* "12 spans and 3 other events were dropped". CT_NOT_COUNTED may follow it. */
struct ct_sentence ct_explain_loss(struct ct_loss loss);
#define CT_NOT_COUNTED ", and are in none of the figures"

/* "1,204 events in 5.001 s, on 3 threads of robot 4211" */
struct ct_sentence ct_explain_extent(const struct ct_analysis *analysis);
