/* Reports the losses of threads that found the pool empty, and so have no ring. */
#pragma once

#include "collect/drain_state.h"

/* The drain's side of a struct ct_ringless_thread. */
struct ct_ringless_reader {
    struct ct_loss reported;
    uint32_t track;
    int32_t tid;
    uint64_t waiting_since; /* 0 once the pool has been grown for it */
};

/* At the start of a window: earlier losses are not reported. */
void ct_ringless_open(struct ct_drain *drain);

/* Returns how many threads have been without a ring for so long that the pool should grow. */
unsigned ct_ringless_report(struct ct_drain *drain);

/* For a thread that has got a ring at last: the track that shows its losses, or CT_NO_TRACK. */
uint32_t ct_ringless_take_track(struct ct_drain *drain, int32_t tid);
