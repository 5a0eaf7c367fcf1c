/*
 * The drain's clock in the stress program: an exact multiple of the CPU's counter, in place of
 * CLOCK_MONOTONIC. Converting ticks to time then has no error, so an event's time lies between the
 * readings before and after its call. The linker's --wrap sends ct_clock_sample_now() here.
 */
#include "collect/timebase.h"
#include "proof/stress/stress.h"
#include "record/clock.h"

static uint64_t origin;
static uint64_t ns_per_tick;

/*
 * The drain moves an event by a nanosecond to keep it apart from the last, and a flow marker whose
 * partner was lost by up to CT_SKEW. With enough nanoseconds to a tick, a call lasts far longer
 * than either, and the event stays within its own call.
 */
void reset_clock(void)
{
#ifdef __x86_64__
    ns_per_tick = run.features & NEEDS_SCALED_CLOCK ? 1024 : 1;
#else
    ns_per_tick = 16384;
#endif
    ct_ticks_choose(!(run.features & VDSO_CLOCK));
    origin = ct_tick() - CT_SECOND;
}

static struct ct_clock_sample read_clock(void)
{
    uint64_t tick = ct_fenced_tick();

    cactus_trace_fence_();
    return (struct ct_clock_sample){tick, (tick - origin) * ns_per_tick};
}

struct ct_clock_sample __wrap_ct_clock_sample_now(void);
struct ct_clock_sample __wrap_ct_clock_sample_now(void)
{
    return read_clock();
}

uint64_t stress_now(void)
{
    static __thread unsigned barrier;

    /* A full fence, so that the thread's last record is visible before the clock is read. */
    __atomic_fetch_add(&barrier, 1, __ATOMIC_SEQ_CST);

    uint64_t first = read_clock().ns;
    uint64_t now;

    while ((now = read_clock().ns) == first)
        continue;
    return now;
}
