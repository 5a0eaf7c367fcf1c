/* Checks RLIMIT_MEMLOCK, which after mlockall(MCL_FUTURE) limits all that an ordinary user maps. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* How much more the process may map; UINT64_MAX if the limit does not apply. */
uint64_t ct_lockable_bytes(void);

/* After a failed allocation: if the limit applies, adds the figures to `error` and is true. */
bool ct_explain_locked_memory(uint64_t needed, struct ct_error *error);
