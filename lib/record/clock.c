#include "record/clock.h"

#include <string.h>

#include "base/filesystem.h"

#ifdef __x86_64__
#define COUNTER "tsc"
#else
#define COUNTER "arch_sys_counter"
#endif

bool ct_tick_source_is_counter;

bool ct_kernel_trusts_counter(bool unknown)
{
    char source[64];

    ct_read_text("/sys/devices/system/clocksource/clocksource0/current_clocksource", source,
                 sizeof source);
    return *source ? strcmp(source, COUNTER) == 0 : unknown;
}
