/* Faults in which the loop computes for too long, or another task has its CPU. */
#include <cactus_trace/cactus_trace.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "gallery.h"

#define HOG_PRIORITY 3

static struct helper *hog;
static int requests[2];

static void refit_model(void)
{
    COMPUTE(5 * MS);
}

static void recheck_limits(void)
{
    COMPUTE(900 * US);
}

static void solve(void)
{
    CACTUS_TRACE_SCOPE("solve");
    COMPUTE(6 * MS);
}

static void filter_image(void)
{
    COMPUTE(3 * MS);
}

static void pause_briefly(void)
{
    if (usleep(2000) != 0)
        exit(1);
}

static void process_frame(void)
{
    COMPUTE(20 * MS);
}

static void start_vision(void)
{
    share_one_cpu();
    hog = helper_start("vision", HOG_PRIORITY, process_frame);
}

/* With no real-time priorities, yielding is what lets the other task have most of the CPU. */
static void yield_until(int64_t time)
{
    while (now_ns() < time)
        sched_yield();
}

static void wake_vision(void)
{
    helper_ask(hog);
    yield_until(fault_release + 15 * MS);
}

static void process_frame_at_release(void)
{
    helper_sleep_until(fault_release - MS);
    process_frame();
}

static void start_early_vision(void)
{
    share_one_cpu();
    if (pthread_setschedparam(pthread_self(), SCHED_FIFO, &(struct sched_param){1}) != 0) {
        fputs("gallery: this needs real-time priorities (ulimit -r)\n", stderr);
        exit(SKIPPED);
    }
    hog = helper_start("vision", HOG_PRIORITY, process_frame_at_release);
}

static void ask_vision(void)
{
    helper_ask(hog);
}

/* It is started before init, so the tracer knows no more of it than of any other program. */
static void start_backup(void)
{
    char request;

    share_one_cpu();
    if (pipe(requests) != 0 || fork() != 0)
        return;
    close(requests[1]);
    prctl(PR_SET_NAME, "backup");
    set_priority(HOG_PRIORITY);
    while (read(requests[0], &request, 1) == 1)
        process_frame();
    _exit(0);
}

static void wake_backup(void)
{
    if (write(requests[1], "", 1) == 1)
        yield_until(fault_release + 15 * MS);
}

const struct fault cpu_faults[] = {
    {"slow-function", "a function with no marker runs for 5 ms", .strike = refit_model},
    {"brief-function", "one runs for under 1 ms", .strike = recheck_limits, .budget = 400 * US,
     .counts_from_begin = true},
    {"slow-span", "a span inside the tick runs long", .strike = solve},
    {"busy-loop", "a sleep, in a loop whose every tick computes for longer",
     .every_tick = filter_image, .strike = pause_briefly, .budget = 4500 * US,
     .counts_from_begin = true},
    {"thread", "another thread takes the CPU during the tick", start_vision, .strike = wake_vision},
    {"thread-at-release", "another thread has the CPU when the tick is due", start_early_vision,
     .before_sleep = ask_vision},
    {"program", "another program takes the CPU", .before_init = start_backup,
     .strike = wake_backup},
    {"healthy", "none", .every_tick = filter_image, .budget = 1000 * MS},
    {0},
};
