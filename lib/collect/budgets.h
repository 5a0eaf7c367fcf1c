/* Adds a CT_OVERRUN to each span that runs over its budget, and says what was watched during it. */
#pragma once

#include "collect/drain_state.h"

/* After a begin with CT_BUDGET has been put. */
void ct_budget_begin(struct ct_drain *drain, struct ct_ring_reader *reader,
                     const struct ct_event *begin);

/* Right after that, for a span whose budget counts from its release. */
void ct_budget_set_release(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t release);

/* Before the innermost span on the reader's track ends at `time`. It need not have a budget. */
void ct_budget_check_end(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t time);

/* Marks, once each, the open spans that have been past their budgets for `grace` ns. */
void ct_budgets_check_open(struct ct_drain *drain, uint64_t grace);
