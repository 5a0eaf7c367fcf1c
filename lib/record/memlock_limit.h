/* Checks RLIMIT_MEMLOCK, which after mlockall(MCL_FUTURE) limits all that an ordinary user maps. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

struct ct_lockable {
    /*
     * How much more the process may map, and still be locked or able to lock itself. UINT64_MAX if
     * the limit does not apply, or if the process is unlocked and will stay so: it is too large to
     * be locked, or no module of it imports mlockall.
     */
    uint64_t bytes;
    bool is_locked; /* it has called mlockall(MCL_FUTURE) */
};

struct ct_lockable ct_lockable(void);

/* After a failed allocation: if the limit applies, adds the figures to `error` and is true. */
bool ct_explain_locked_memory(uint64_t needed, struct ct_error *error);
