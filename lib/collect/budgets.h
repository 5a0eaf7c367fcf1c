/* Adds a CT_OVERRUN to each span that runs over its budget. */
#ifndef CT_COLLECT_BUDGETS_H
#define CT_COLLECT_BUDGETS_H

#include "collect/drain_state.h"

/*
 * The budget that a recorded word stands for. UINT64_MAX means no deadline, and is shown as
 * INT64_MAX because readers have signed integers. Any other with the top bit set is negative.
 */
static inline uint64_t ct_budget_of(uint64_t word)
{
    if (word == UINT64_MAX)
        return INT64_MAX;
    return word > INT64_MAX ? 0 : word;
}

/* After a begin with CT_BUDGET has been put. */
void ct_budget_begin(struct ct_drain *drain, struct ct_ring_reader *reader,
                     const struct ct_event *begin);

/* Before the innermost span on the reader's track ends at `time`. It need not have a budget. */
void ct_budget_check_end(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t time);

/* Marks, once each, the open spans that have been past their budgets for `grace` ns. */
void ct_budgets_check_open(struct ct_drain *drain, uint64_t grace);

#endif
