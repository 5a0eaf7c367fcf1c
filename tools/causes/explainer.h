/*
 * Explains the ticks of one trace. Evidence comes on other tracks than its tick, and may come after
 * it. So a tick waits until the stream has moved on, and a thread's recent past is kept for it.
 * A miss waits longer still, so that it is compared with as many ticks on time as it can be.
 */
#pragma once

#include "causes/findings.h"
#include "causes/timeline.h"

struct ct_explainer;

struct ct_explainer *ct_explainer_new(struct ct_findings *findings);
void ct_explainer_free(struct ct_explainer *explainer);

/* Adds an item to a list of the thread's timeline. */
#define CT_EXPLAINER_ADD(explainer, pid, tid, list, ...)                                           \
    ct_explainer_add(explainer, pid, tid, list, &__VA_ARGS__, sizeof __VA_ARGS__)
void ct_explainer_add(struct ct_explainer *explainer, int32_t pid, int32_t tid,
                      enum ct_evidence_list list, const void *item, size_t size);

/* Fills in `previous_end`. The thread is that of the tick's id. */
void ct_explainer_add_tick(struct ct_explainer *explainer, struct ct_tick tick);

/* All events before `time` have come. Those from `needed_from` on are kept for open ticks. */
void ct_explainer_advance(struct ct_explainer *explainer, uint64_t time, uint64_t needed_from);

/* Explains all that waits, and sorts the findings. */
void ct_explainer_finish(struct ct_explainer *explainer);
