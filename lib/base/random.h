/* Random numbers for identifiers, such as a process's key. Not for secrets. */
#pragma once

#include <sys/random.h>
#include <unistd.h>

#include "base/hash_table.h"
#include "base/time.h"

static inline uint64_t ct_random(void)
{
    uint64_t value;

    /* This fails early in boot, before the kernel has gathered entropy. */
    if (getrandom(&value, sizeof value, GRND_NONBLOCK) != sizeof value)
        value = ct_hash(ct_hash(ct_now()) + ct_time_of(CLOCK_REALTIME)) + (uint64_t)getpid();
    return value;
}
