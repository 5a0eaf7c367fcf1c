/* An analysis in sentences. Each function adds to what the sentence holds. */
#ifndef CT_ANALYSIS_EXPLAIN_H
#define CT_ANALYSIS_EXPLAIN_H

#include "analysis/analysis.h"
#include "table/human_text.h"

/* "control", or among several processes "control (robot 4211)". */
void ct_explain_thread(struct ct_sentence *out, const struct ct_analysis *analysis,
                       const struct ct_analysed_thread *thread);
void ct_explain_process(struct ct_sentence *out, const struct ct_analysed_thread *thread);

/* "took 1.402 ms at 3.214567 s on control" */
void ct_explain_case(struct ct_sentence *out, const struct ct_analysis *analysis,
                     const struct ct_worst_case *worst);

/* "6.8 times its median and 402.0 us over its budget"; nothing if there is neither to tell. */
void ct_explain_excess(struct ct_sentence *out, const struct ct_series *span,
                       const struct ct_worst_case *worst);

/* "preempted for 1.100 ms; 1.250 ms in solve (usually 80.00 us)" */
void ct_explain_reason(struct ct_sentence *out, const struct ct_series *span,
                       const struct ct_worst_case *worst);

/* The last three together, with `between` before the reason; or without it, if that is NULL. */
void ct_explain_whole_case(struct ct_sentence *out, const struct ct_analysis *analysis,
                           const struct ct_series *span, const struct ct_worst_case *worst,
                           const char *between);

/* "12 spans and 3 other events were dropped" */
void ct_explain_loss(struct ct_sentence *out, const struct ct_loss *loss);

/* "1,204 events in 5.001 s, on 3 threads" */
void ct_explain_extent(struct ct_sentence *out, const struct ct_analysis *analysis);

#endif
