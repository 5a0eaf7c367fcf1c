#include "analysis/count_gap.h"

#include "base/text.h"

void ct_count_gap(struct ct_analysis *analysis, const struct ct_analysed_thread *thread,
                  struct ct_found_gap found)
{
    found.origin = analysis->origin;
    found.pid = thread->pid;
    ct_text_set(found.process_name, sizeof found.process_name, thread->process_name);
    if (found.gap.cause >= CT_GAP_CAUSE_COUNT)
        found.gap.cause = CT_GAP_UNKNOWN;
    if (found.gap.cause != CT_GAP_TRACING_OFF)
        ct_gaps_add(&analysis->gaps, &found);
    if (analysis->options.on_gap)
        analysis->options.on_gap(&found, analysis->options.context);
}
