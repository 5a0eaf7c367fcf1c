/* Capturing 50 processes at once: whether anything is lost, and what it costs the command. */
#include <cactus_trace/cactus_trace.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/time.h"
#include "input/input.h"
#include "support/bench.h"

#define PROCESSES 50
#define TICKS 5000 /* of a millisecond */
#define SPANS_PER_TICK 17
#define EVENTS_PER_TICK (SPANS_PER_TICK + 3)
#define EVENTS ((uint64_t)PROCESSES * TICKS * EVENTS_PER_TICK)

static void tick(int count)
{
    uint64_t flow = cactus_trace_flow_id();

    CACTUS_TRACE_FLOW_BEGIN("request", flow);
    for (int i = 0; i < SPANS_PER_TICK; i++) {
        CACTUS_TRACE_SCOPE("step");
    }
    CACTUS_TRACE_COUNTER("count", count);
    CACTUS_TRACE_FLOW_END("reply", flow);
}

/* Closes `ready` after init, and begins when `go` is closed, so that all run at the same time. */
static _Noreturn void run_traced_process(const int ready[2], const int go[2])
{
    char byte;

    close(go[1]);
    if (cactus_trace_init(NULL) != 0 || cactus_trace_thread_register("loop", 0) != 0)
        _exit(1);
    close(ready[1]);
    if (read(go[0], &byte, 1) != 0)
        _exit(1);

    uint64_t start = ct_now();

    for (int i = 1; i <= TICKS; i++) {
        struct timespec due = ct_timespec(start + (uint64_t)i * CT_MS);

        tick(i);
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
    }
    cactus_trace_shutdown();
    _exit(0);
}

static void wait_for_success(pid_t child, const char *who, struct rusage *usage)
{
    int status;

    if (child < 0 || wait4(child, &status, 0, usage) != child || status != 0)
        ct_bench_fail("%s failed", who);
}

/* Runs all the traced processes, and returns the seconds that they took. */
static double run_processes(void)
{
    pid_t children[PROCESSES];
    int ready[2], go[2];
    char byte;

    if (pipe(ready) != 0 || pipe(go) != 0)
        ct_bench_fail("cannot make a pipe");
    for (int i = 0; i < PROCESSES; i++)
        if ((children[i] = fork()) == 0)
            run_traced_process(ready, go);
    close(ready[1]);
    if (read(ready[0], &byte, 1) != 0)
        ct_bench_fail("cannot wait for the processes");

    uint64_t start = ct_now();

    close(go[1]);
    for (int i = 0; i < PROCESSES; i++)
        wait_for_success(children[i], "a traced process", NULL);
    close(ready[0]);
    close(go[0]);
    return (double)(ct_now() - start) / 1e9;
}

/* Returns at the command's first line of stderr, when it is ready. `*messages` has the rest. */
static pid_t start_command(char *const *arguments, FILE **messages)
{
    const char *command = ct_bench_built("bin/cactus-trace");
    char line[256];
    int ends[2];
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;

    if (child == 0) {
        dup2(ends[1], STDERR_FILENO);
        execv(command, arguments);
        _exit(1);
    }
    if (child < 0 || close(ends[1]) != 0 || !(*messages = fdopen(ends[0], "r")) ||
        !fgets(line, sizeof line, *messages))
        ct_bench_fail("cannot start %s", command);
    return child;
}

/* Counts by reading the file, so as not to depend on the command's own totals. */
static uint64_t count_events(const char *path)
{
    const struct ct_event *events;
    struct ct_input *input = NULL;
    struct ct_error error;
    uint64_t count = 0;
    int read = ct_input_open(&input, path, false, NULL, &error);

    while (read >= 0 && (read = ct_input_read(input, &events, &error)) > 0)
        for (const struct ct_event *event = events; event < events + read; event++)
            count += event->kind == CT_BEGIN || event->kind == CT_COUNTER ||
                     event->kind == CT_FLOW_BEGIN || event->kind == CT_FLOW_END;
    if (read < 0)
        ct_bench_fail("%s", error.text);
    ct_input_close(input);
    return count;
}

static double cpu_ns(const struct rusage *usage)
{
    return 1e9 * (double)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) +
           1e3 * (double)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec);
}

static void measure(const char *name)
{
    char *path = (char *)ct_bench_scratch(name);
    struct rusage usage;
    FILE *messages;

    ct_bench_title("capture -o %s: %d processes at %d events a second each", name, PROCESSES,
                   1000 * EVENTS_PER_TICK);
    fflush(stdout);

    pid_t capture =
        start_command((char *[]){"cactus-trace", "capture", "-o", path, NULL}, &messages);
    double seconds = run_processes();

    kill(capture, SIGINT);
    for (char line[512]; fgets(line, sizeof line, messages);)
        if (strstr(line, "warning"))
            fputs(line, stdout);
    fclose(messages);
    wait_for_success(capture, "the capture", &usage);
    ct_bench_row("offered in all, start to exit", (double)EVENTS / seconds / 1e6, "M events/s");
    ct_bench_row("the command's CPU per event", cpu_ns(&usage) / (double)EVENTS, "ns");
    ct_bench_row("its share of one core", cpu_ns(&usage) / seconds / 1e7, "%");
    ct_bench_row("its peak memory", (double)usage.ru_maxrss / 1024, "MiB");
    ct_bench_target("missing from the file", (double)EVENTS - (double)count_events(path), "events",
                    CT_BENCH_AT_MOST, 0);
    unlink(path);
}

int main(void)
{
    setenv("CACTUS_TRACE_CONTROL", ct_bench_scratch("control"), 1);
    setenv("CACTUS_TRACE_POOL", "0", 1); /* every thread registers */
    measure("all.ctrace");
    measure("all.json");
    return 0;
}
