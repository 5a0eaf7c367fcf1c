/*
 * The default sizes of the rings, the pool and the queues. They shrink to fit the limit on locked
 * memory, if the program has locked its memory or is small enough to do so later.
 */
#pragma once

#include "runtime/settings.h"

/* Fills in `ring`, `pool` and `buffer` where they are CT_UNSET, and the sizes that follow. */
void ct_memory_sizes_choose(struct ct_settings *settings);

/* Estimates of the bytes that a session maps, and of the part that is the heap's small blocks. */
uint64_t ct_memory_sizes_total(const struct ct_settings *settings);
uint64_t ct_memory_sizes_heap(const struct ct_settings *settings);
