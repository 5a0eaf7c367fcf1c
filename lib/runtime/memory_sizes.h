/* The default sizes of the rings, the pool and the queues, which shrink to fit locked memory. */
#pragma once

#include "runtime/settings.h"

/* Fills in `ring`, `pool` and `buffer` where they are CT_UNSET. */
void ct_memory_sizes_choose(struct ct_settings *settings);

/* An estimate of the bytes that init maps. */
uint64_t ct_memory_sizes_total(const struct ct_settings *settings);
