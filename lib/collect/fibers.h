/* Puts each fiber's spans on a lane, and shows on each thread's track which fiber ran when. */
#pragma once

#include "collect/drain_state.h"
#include "collect/fiber_table.h"

/* Frees all that it holds, and leaves it zeroed. */
void ct_fibers_clear(struct ct_fibers *fibers);

/* Whether the fiber runs on a thread other than the reader's. */
bool ct_fiber_runs_elsewhere(const struct ct_drain *drain, const struct ct_ring_reader *reader,
                             uint64_t id);

/* If `loss_count` differs from that of the fiber's last entry, its open spans are cut. */
void ct_fiber_enter(struct ct_drain *drain, struct ct_ring_reader *reader, uint32_t site,
                    uint64_t id, uint64_t loss_count, uint64_t time);

/* `flags` is CT_CUT if the fiber was not really left at that time, and otherwise 0. */
void ct_fiber_leave(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t time,
                    unsigned flags);
