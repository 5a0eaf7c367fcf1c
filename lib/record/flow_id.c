/*
 * Hands out flow ids, to each thread in blocks. An id is the pid above 42 bits that count up from a
 * random start. The pid keeps a host's live processes apart, and the random start those that have
 * the same pid in different containers or runs.
 */
#include <cactus_trace/abi.h>

#include "base/random.h"
#include "record/slow_path.h"

#define COUNT_BITS 42

static uint64_t process_bits;
static uint64_t next_block; /* relaxed, like `process_bits`: only their values matter */

void ct_flow_ids_seed(void)
{
    __atomic_store_n(&process_bits, (uint64_t)getpid() << COUNT_BITS, __ATOMIC_RELAXED);
    __atomic_store_n(&next_block, ct_random() * CACTUS_TRACE_ID_BLOCK_, __ATOMIC_RELAXED);
}

uint64_t cactus_trace_fresh_id_(void)
{
    uint64_t block = __atomic_fetch_add(&next_block, CACTUS_TRACE_ID_BLOCK_, __ATOMIC_RELAXED);
    uint64_t id =
        __atomic_load_n(&process_bits, __ATOMIC_RELAXED) + block % (UINT64_C(1) << COUNT_BITS) + 1;

    /* A signal handler must not replace the block that the interrupted code is using. */
    if (cactus_trace_thread_.ring != CACTUS_TRACE_BUSY_)
        cactus_trace_thread_.flow_id = id + 1;
    return id;
}
