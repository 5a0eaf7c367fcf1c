/* Gives a registered thread its ring, and takes the ring back when the thread exits. */
#pragma once

#include "base/error.h"

/* For the calling thread. `bytes` has been through ct_ring_size(). */
int ct_thread_register(const char *name, size_t bytes, struct ct_error *error);
