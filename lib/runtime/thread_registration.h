/* Gives a registered thread its ring, and takes the ring back when the thread exits. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* For the calling thread. `bytes` has been through ct_ring_size(). */
int ct_thread_register(const char *name, size_t bytes, bool is_elastic, struct ct_error *error);

/* From now on, a thread that takes a ring from the pool gives it back as it exits. */
void ct_pooled_threads_watch(void);
