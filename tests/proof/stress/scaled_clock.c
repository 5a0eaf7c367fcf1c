/* Takes the place of the drain's reading of both clocks (the linker's --wrap). */
#include "collect/timebase.h"
#include "proof/stress/stress.h"
#include "record/clock.h"

static uint64_t origin;
static uint64_t ns_per_tick;

/*
 * The drain moves an event by a nanosecond to keep it apart from the last, and after a loss in a
 * signal handler by up to CT_SKEW. The scale keeps both well within the event's own call.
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

static struct ct_clock_sample read_both(void)
{
    uint64_t tick = ct_fenced_tick();

    cactus_trace_fence_();
    return (struct ct_clock_sample){tick, (tick - origin) * ns_per_tick};
}

struct ct_clock_sample __wrap_ct_clock_sample_now(void);
struct ct_clock_sample __wrap_ct_clock_sample_now(void)
{
    return read_both();
}

uint64_t stress_now(void)
{
    static __thread unsigned barrier;

    /* The thread's last record must be visible by the time that this returns. */
    __atomic_fetch_add(&barrier, 1, __ATOMIC_SEQ_CST);

    uint64_t first = read_both().ns;
    uint64_t now;

    while ((now = read_both().ns) == first)
        continue;
    return now;
}
