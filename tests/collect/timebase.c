/* The conversion from ticks, on a simulated counter. */
#include "collect/timebase.h"

#include <stdlib.h>

#include "base/time.h"
#include "support/test.h"

#define DAYS_400 (CT_SECOND * 86400 * 400)
#define EVENTS 16

static const double rates[] = {0.024, 1.0, 3.1, 5.8, 0}; /* ticks per ns */

struct machine {
    struct ct_timebase timebase;
    uint64_t ns;
    uint64_t tick;
    double fraction; /* of a tick */
    double rate;
    uint64_t reading_lag; /* in ns, of every other reading: the drain moves between two cores */
    unsigned passes;
};

static void run_for(struct machine *machine, uint64_t ns)
{
    machine->fraction += (double)ns * machine->rate;
    machine->ns += ns;
    machine->tick += (uint64_t)machine->fraction;
    machine->fraction -= (double)(uint64_t)machine->fraction;
}

/* With up to 30 ns of noise, since the two clocks cannot be read at once. */
static struct ct_clock_sample reading(struct machine *machine)
{
    uint64_t lag = machine->passes++ % 2 ? machine->reading_lag : 0;

    return (struct ct_clock_sample){machine->tick - (uint64_t)((double)lag * machine->rate),
                                    machine->ns + machine->passes * 37 % 61 - 30};
}

static struct machine boot(double rate, uint64_t uptime)
{
    struct machine machine = {.ns = CT_SECOND, .tick = 12345, .rate = rate};

    run_for(&machine, uptime);
    ct_timebase_reset(&machine.timebase, reading(&machine));
    return machine;
}

/* One pass of the drain. Halfway through its events, the counter alone moves by `jump`. */
static void pass(struct machine *machine, uint64_t ns, uint64_t jump)
{
    struct ct_clock_sample events[EVENTS];
    uint64_t last = 0;

    for (int i = 0; i < EVENTS; i++) {
        run_for(machine, ns / (EVENTS + 1));
        machine->tick += i == EVENTS / 2 ? jump : 0;
        events[i] = (struct ct_clock_sample){machine->tick, machine->ns};
    }
    run_for(machine, ns / (EVENTS + 1));
    ct_timebase_advance(&machine->timebase, reading(machine));
    for (int i = 0; i < EVENTS; i++) {
        uint64_t time = ct_timebase_ns(&machine->timebase, events[i].tick);
        long long error = (long long)(time - events[i].ns);

        if (llabs(error) > 1000 || time < last)
            cr_assert_fail("at %g GHz, event %d of pass %u is off by %lld ns", machine->rate, i,
                           machine->passes, error);
        last = time;
    }
}

/* As short as a flush makes them, and as long as an idle drain's. */
static void mixed_passes(struct machine *machine, int count)
{
    static const uint64_t lengths[] = {CT_MS, 20 * CT_MS, 25 * CT_US, 250 * CT_US, 110 * CT_US};

    for (int i = 0; i < count; i++)
        pass(machine, lengths[i % CT_COUNT(lengths)], 0);
}

Test(timebase, follows_a_drift_of_100_ppm_for_an_hour)
{
    for (const double *rate = rates; *rate > 0; rate++) {
        struct machine machine = boot(*rate, 0);

        for (int minute = 0; minute < 60; minute++) {
            machine.rate = *rate * (minute % 2 ? 1.0001 : 0.9999);
            for (int i = 0; i < 3000; i++)
                pass(&machine, 20 * CT_MS, 0);
        }
    }
}

Test(timebase, holds_after_400_days_and_across_any_wrap)
{
    for (const double *rate = rates; *rate > 0; rate++) {
        struct machine machine = boot(*rate, DAYS_400);

        mixed_passes(&machine, 100);
        machine.tick = UINT64_MAX - 1000000;
        ct_timebase_reset(&machine.timebase, reading(&machine));
        mixed_passes(&machine, 100);
    }
}

Test(timebase, holds_when_the_drain_is_starved_for_an_hour)
{
    for (const double *rate = rates; *rate > 0; rate++) {
        struct machine machine = boot(*rate, DAYS_400);

        mixed_passes(&machine, 5);
        pass(&machine, 3600 * CT_SECOND, 0);
        mixed_passes(&machine, 5);
    }
}

/* CLOCK_MONOTONIC stands still in a suspend. The counter runs on, or starts again from zero. */
Test(timebase, holds_across_a_suspend)
{
    for (const double *rate = rates; *rate > 0; rate++) {
        struct machine machine = boot(*rate, DAYS_400);

        for (int before = 1; before < 40; before++) {
            mixed_passes(&machine, before);
            pass(&machine, 20 * CT_MS, (uint64_t)(*rate * 3600 * CT_SECOND));
            mixed_passes(&machine, before);
            pass(&machine, 20 * CT_MS, -machine.tick);
        }
    }
}

Test(timebase, holds_when_the_drain_moves_to_a_core_that_lags)
{
    for (const double *rate = rates; *rate > 0; rate++) {
        struct machine machine = boot(*rate, 0);

        machine.reading_lag = 800;
        mixed_passes(&machine, 1000);
    }
}
