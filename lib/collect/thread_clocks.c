#include "collect/thread_clocks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/filesystem.h"

#define STOLEN_MIN (150 * CT_US)
#define READING_MAX (25 * CT_US) /* a slower reading of the CPU time is too vague to be of use */

void ct_thread_clocks_read_run_delay(struct ct_thread_clocks *clocks)
{
    char path[64], text[96];

    snprintf(path, sizeof path, "/proc/self/task/%d/schedstat", clocks->tid);

    const char *second_field = strchr(ct_read_text(path, text, sizeof text), ' ');

    if (!second_field)
        return;
    memmove(clocks->run_delays + 1, clocks->run_delays,
            sizeof clocks->run_delays - sizeof *clocks->run_delays);
    clocks->run_delays[0] = (struct ct_clock_reading){ct_now(), strtoull(second_field, NULL, 10)};
}

void ct_thread_clocks_read_cpu_time(struct ct_thread_clocks *clocks)
{
    /* The inverse of ct_own_tid(): the thread id, and the bits for one thread's scheduler clock. */
    const clockid_t clock = (clockid_t)(~(unsigned)clocks->tid << 3 | 6);
    const uint64_t before = ct_now();
    const uint64_t total = ct_time_of(clock);

    if (total && !clocks->cpu_time.time && ct_now() - before <= READING_MAX)
        clocks->cpu_time = (struct ct_clock_reading){before, total};
}

/* The kernel adds a wait to the total when it ends. */
uint64_t ct_thread_clocks_run_delay(const struct ct_thread_clocks *clocks, uint64_t time)
{
    for (size_t i = 1; i < CT_RUN_DELAYS_KEPT && clocks->run_delays[i].time; i++)
        if (clocks->run_delays[i].time <= time)
            return clocks->run_delays[i - 1].total - clocks->run_delays[i].total;
    return 0;
}

bool ct_thread_clocks_find_stolen(struct ct_thread_clocks *clocks, uint64_t off_cpu,
                                  uint64_t known_from, struct ct_stolen *stolen)
{
    const struct ct_clock_reading from = clocks->last_cpu_time, to = clocks->cpu_time;
    const uint64_t accounted = off_cpu - clocks->last_off_cpu + to.total - from.total;

    clocks->last_cpu_time = to;
    clocks->last_off_cpu = off_cpu;
    clocks->cpu_time.time = 0;
    stolen->within = to.time - from.time;
    stolen->stolen = stolen->within - accounted;
    return from.time >= known_from && stolen->within >= accounted + STOLEN_MIN;
}
