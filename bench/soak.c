/*
 * Tracing left on, at 100,000 events a second: memory must stay flat, and disk use capped.
 * The argument is the length in seconds, as in: make bench ONLY=soak ARGS=600
 */
#include <cactus_trace/cactus_trace.h>
#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/filesystem.h"
#include "base/time.h"
#include "support/bench.h"

#define STEPS_PER_TICK 33 /* with the tick's own span, 100 spans and counters */
#define TICKS_PER_MISS 700

static unsigned files_written, losses; /* atomic, relaxed */

static void count_message(const char *message, void *context)
{
    (void)context;
    if (strstr(message, "wrote "))
        __atomic_fetch_add(&files_written, 1, __ATOMIC_RELAXED);
    else if (!strstr(message, "HOLD_OFF"))
        __atomic_fetch_add(&losses, fprintf(stderr, "%s\n", message) > 0, __ATOMIC_RELAXED);
}

static double resident_mib(void)
{
    char text[128];
    const char *second = strchr(ct_read_text("/proc/self/statm", text, sizeof text), ' ');

    return second ? strtod(second, NULL) * (double)getpagesize() / CT_MIB : 0;
}

static double disk_mib(void)
{
    struct stat status;
    double bytes = 0;
    glob_t files;

    if (glob("*", 0, NULL, &files) != 0)
        return 0;
    for (size_t i = 0; i < files.gl_pathc; i++)
        bytes += stat(files.gl_pathv[i], &status) == 0 ? (double)status.st_size : 0;
    globfree(&files);
    return bytes / CT_MIB;
}

static void tick(uint64_t number)
{
    CACTUS_TRACE_SCOPE_BUDGET("tick", number % TICKS_PER_MISS ? CT_SECOND : 1);
    for (int i = 0; i < STEPS_PER_TICK; i++) {
        CACTUS_TRACE_SCOPE("joint");
        CACTUS_TRACE_SCOPE("filter");
        CACTUS_TRACE_COUNTER("angle", sin((double)number / 1000 + i));
    }
}

static void soak(const char *title, const struct cactus_trace_options *options, uint64_t seconds)
{
    double memory[4] = {0}, disk[4] = {0};
    uint64_t start = ct_now(), ticks = seconds * 1000;

    ct_message_redirect(count_message, NULL);
    if (cactus_trace_init(options) != 0 || cactus_trace_thread_register("loop", 0) != 0)
        ct_bench_fail("%s", cactus_trace_error());
    for (uint64_t i = 0; i < ticks; i++) {
        struct timespec next = ct_timespec(start + (i + 1) * CT_MS);
        size_t quarter = 4 * i / ticks;

        tick(i);
        if (i % 100 == 0) {
            memory[quarter] = fmax(memory[quarter], resident_mib());
            disk[quarter] = fmax(disk[quarter], disk_mib());
        }
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
    }
    cactus_trace_shutdown();
    ct_bench_title("%s, for %u s", title, (unsigned)seconds);
    for (int i = 0; i < 8; i++) {
        char label[64];

        snprintf(label, sizeof label, "most %s in quarter %d", i < 4 ? "memory" : "disk",
                 i % 4 + 1);
        ct_bench_row(label, i < 4 ? memory[i] : disk[i - 4], "MiB");
    }
    ct_bench_row("files written", files_written, "");
    ct_bench_target("messages of loss or failure", losses, "", CT_BENCH_AT_MOST, 0);
}

/* Each in a process of its own, so that they can run at once. */
static void soak_in_child(const char *title, const struct cactus_trace_options *options,
                          uint64_t seconds)
{
    const char *directory = ct_bench_scratch(title);

    if (fork() != 0)
        return;
    if (mkdir(directory, 0700) != 0 || chdir(directory) != 0)
        ct_bench_fail("cannot make %s", directory);
    setvbuf(stdout, NULL, _IOFBF, BUFSIZ);
    soak(title, options, seconds);
    fflush(stdout);
    _exit(0);
}

int main(int argc, char **argv)
{
    struct cactus_trace_options flight = CACTUS_TRACE_OPTIONS_INIT, rotation = flight;
    uint64_t seconds = argc > 1 ? strtoull(argv[1], NULL, 10) : 8;
    int status, failed = 0;

    if (seconds == 0)
        ct_bench_fail("the argument is a number of seconds");
    flight.output = rotation.output = "soak.ctrace,soak.pftrace";
    flight.keep = rotation.keep = "3";
    flight.flight = seconds < 100 ? "500ms" : "10s";
    flight.flight_hold_off = seconds < 100 ? "0" : NULL;
    rotation.rotate = seconds < 100 ? "256K" : "8M";
    soak_in_child("a flight recorder on a sick loop", &flight, seconds);
    soak_in_child("rotation", &rotation, seconds + 1); /* so that the reports don't mix */
    while (wait(&status) > 0)
        failed |= status != 0;
    return failed;
}
