/* Shows each loss as a CT_DROPPED on its thread, and sums up loss and misuse in messages. */
#pragma once

#include "collect/drain_state.h"

/* Does nothing for an empty loss. */
void ct_loss_put(struct ct_drain *drain, uint32_t track, struct ct_loss loss, uint64_t time);

static inline struct ct_loss ct_loss_of(struct ct_loss_counter counter)
{
    return (struct ct_loss){counter.spans, counter.events};
}

static inline bool ct_loss_has_grown(struct ct_loss_counter now, const struct ct_loss *reported)
{
    return now.spans > reported->spans || now.events > reported->events;
}

/* Puts what `now` counts beyond `reported`, and brings `reported` up to date. */
void ct_loss_catch_up(struct ct_drain *drain, uint32_t track, struct ct_loss_counter now,
                      struct ct_loss *reported);

/* At the end of a window. */
void ct_loss_summarize(const struct ct_drain *drain);
