/*
 * A ring keeps room for the ends of its open spans. These tests open some spans, fill the ring with
 * no drain running, and count the ends that then could not be written.
 */
#include <cactus_trace/cactus_trace.h>

#include "record/gates.h"
#include "record/producer.h"
#include "support/test.h"

/* One span for each 400 bytes of the smallest ring, as docs/guarantees.md says. */
#define GUARANTEED_DEPTH 40

static uint32_t count_lost_ends(int depth)
{
    cr_assert_eq(cactus_trace_thread_register("test", CT_RING_MIN), 0);
    ct_gates_switch(true, CT_PRINT_NOTHING);
    for (int i = 0; i < depth; i++)
        CACTUS_TRACE_BEGIN("kept");
    for (int i = 0; i < depth; i++) {
        for (int j = 0; j < 1000; j++) {
            CACTUS_TRACE_INSTANT("filler");
            cactus_trace_snapshot("may use part of the reserve");
        }
        CACTUS_TRACE_NEXT("lost");
        CACTUS_TRACE_END();
    }

    struct ct_producer *self = ct_producer_enter();
    uint32_t ends = self->gap.ends;

    ct_producer_leave(self);
    return ends;
}

Test(ring_reserve, holds_the_end_of_every_open_span_whatever_floods_the_ring)
{
    cr_assert_eq(count_lost_ends(GUARANTEED_DEPTH), 0);
}

Test(ring_reserve_controls, runs_out_for_spans_that_nest_deeper)
{
    cr_assert_gt(count_lost_ends(10 * GUARANTEED_DEPTH), 0);
}
