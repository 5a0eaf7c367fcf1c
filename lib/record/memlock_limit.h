/* After mlockall(MCL_FUTURE), all that an ordinary user maps counts against RLIMIT_MEMLOCK. */
#ifndef CT_RECORD_MEMLOCK_LIMIT_H
#define CT_RECORD_MEMLOCK_LIMIT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* How much more that lets the process map; UINT64_MAX if it does not apply. */
uint64_t ct_lockable_bytes(void);

/* After a failed allocation: whether the limit applies, and if so what it would take. */
bool ct_explain_locked_memory(uint64_t needed, struct ct_error *error);

#endif
