/* Records one event of each kind in rows.inc, inside an ordinary span. */
#include <cactus_trace/cactus_trace.h>

#include "record/extended.h"

enum {
    READING = 100,
    REMARK,
    WAIT
};

int main(void)
{
    static const struct cactus_trace_site_ site = {"mutex", "default", "lock.c", "lock", 7};
    const uint64_t reading[] = {4096, (uint64_t)-2, cactus_trace_bits_(0.5)};
    const uint64_t holder = 31;

    if (cactus_trace_init(NULL) != 0 || cactus_trace_thread_register("main", 0) != 0)
        return 1;

    CACTUS_TRACE_SCOPE("tick");
    ct_record_extended(CACTUS_TRACE_GATE_SLOW_, NULL, READING, reading);
    ct_record_extended(CACTUS_TRACE_GATE_SLOW_, &site, WAIT, &holder);
    CACTUS_TRACE_END();
    ct_record_extended(CACTUS_TRACE_GATE_SLOW_, &site, REMARK, "contended");
    return 0;
}
