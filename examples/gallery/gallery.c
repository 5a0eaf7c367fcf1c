/*
 * A gallery of planted faults. Each makes a 100 Hz control loop miss a deadline, three times over,
 * for a reason that `cactus-trace why` is to find:
 *
 *     cactus-trace run -- gallery mutex
 *
 * usage: gallery [FAULT]     With no FAULT, it lists them.
 */
#include "gallery.h"

#include <cactus_trace/cactus_trace.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define PERIOD (10 * MS)
#define USUAL_BUDGET (2 * MS)
#define TICKS_PER_FAULT 12
#define TICKS (FAULTS * TICKS_PER_FAULT + 4)
#define LOOP_PRIORITY 2

int64_t fault_release;
double rounds_per_ns = 1;

int64_t now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 * MS + now.tv_nsec;
}

void sleep_until(int64_t time)
{
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
                    &(struct timespec){time / (1000 * MS), (long)(time % (1000 * MS))}, NULL);
}

/* The fastest of several tries is the one that nothing interrupted. */
static void calibrate(void)
{
    int64_t least = INT64_MAX;

    for (int try = 0; try < 20; try++) {
        const int64_t start = now_ns();

        COMPUTE(100 * US);

        const int64_t time = now_ns() - start;

        least = time < least ? time : least;
    }
    rounds_per_ns = (double)(100 * US) / (double)least;
}

static void control_law(void)
{
    CACTUS_TRACE_SCOPE("control law");
    COMPUTE(40 * US);
}

static void tick(const struct fault *fault, int64_t release, bool is_faulty)
{
    CACTUS_TRACE_SCOPE_DEADLINE("tick", release, fault->budget ? fault->budget : USUAL_BUDGET);
    CACTUS_TRACE_ARG("planted", is_faulty);
    control_law();
    if (fault->every_tick)
        fault->every_tick();
    if (is_faulty && fault->strike)
        fault->strike();
}

static void run_loop(const struct fault *fault)
{
    int64_t release = now_ns();

    for (int number = 1; number <= TICKS; number++) {
        const bool is_faulty = number % TICKS_PER_FAULT == 0;

        /* After a long stall it skips releases, as many controllers do, and does not catch up. */
        do
            release += PERIOD;
        while (release < now_ns() + PERIOD / 4);
        fault_release = release;
        if (is_faulty && fault->before_sleep)
            fault->before_sleep();
        sleep_until(release);
        tick(fault, fault->counts_from_begin ? now_ns() : release, is_faulty);
    }
}

/* Lists them all if `name` is NULL. */
static const struct fault *find_fault(const char *name)
{
    const struct fault *const lists[] = {lock_faults, call_faults, memory_faults,
                                         cpu_faults,  cxx_faults,  NULL};

    for (const struct fault *const *list = lists; *list; list++) {
        for (const struct fault *fault = *list; fault->name; fault++) {
            if (!name)
                printf("%-18s%s\n", fault->name, fault->summary);
            else if (strcmp(fault->name, name) == 0)
                return fault;
        }
    }
    return NULL;
}

int main(int argc, char **argv)
{
    const struct fault *fault = argc <= 2 ? find_fault(argv[1]) : NULL;

    if (argc == 1)
        return 0;
    if (!fault) {
        fputs("usage: gallery [FAULT]; with no FAULT, it lists them\n", stderr);
        return 2;
    }
    calibrate();
    if (fault->before_init)
        fault->before_init();
    cactus_trace_init(NULL);
    cactus_trace_thread_register("control", 0);
    if (fault->set_up)
        fault->set_up();
    set_priority(LOOP_PRIORITY);
    run_loop(fault);
    return 0;
}
