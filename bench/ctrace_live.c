/*
 * .ctrace from a running program: the size of the demo's trace, and the library's CPU time and
 * memory.
 */
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/filesystem.h"
#include "formats/ctrace/reader.h"
#include "ours/session.h"

#define SECONDS 3
#define ROUNDS 5

static void run_demo(const char *path)
{
    char *argv[] = {(char *)ct_bench_built("examples/controller"), "4", NULL};
    char output[4200];
    posix_spawn_file_actions_t quiet;
    int status = 1;
    pid_t pid;

    snprintf(output, sizeof output, "CACTUS_TRACE_OUTPUT=%s", path);
    posix_spawn_file_actions_init(&quiet);
    posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&quiet, STDOUT_FILENO, STDERR_FILENO);
    if (posix_spawn(&pid, argv[0], &quiet, NULL, argv, (char *[]){output, NULL}) != 0 ||
        waitpid(pid, &status, 0) != pid || status != 0)
        ct_bench_fail("%s failed", argv[0]);
    posix_spawn_file_actions_destroy(&quiet);
}

static void measure_size(void)
{
    const char *path = ct_bench_scratch("demo.ctrace");
    struct ct_ctrace_reader *reader = ct_ctrace_reader_new();
    size_t counts[CT_KIND_LIMIT] = {0}, events = 0;
    struct ct_ctrace_item item;
    struct ct_error error;

    run_demo(path);

    int fd = open(path, O_RDONLY | O_CLOEXEC);

    do {
        if (ct_ctrace_read(reader, fd, &item, &error) != 0)
            ct_bench_fail("%s: %s", path, error.text);
        for (size_t i = 0; i < item.count; i++, events++)
            counts[item.events[i].kind]++;
    } while (item.kind != CT_CTRACE_END);

    double size = (double)lseek(fd, 0, SEEK_END);

    events -= counts[CT_TRACK] + counts[CT_TRACK_END] + counts[CT_PROGRESS];
    ct_bench_row("the demo's bytes an event, a span being two", size / (double)events, "bytes");
    ct_bench_target("the same, a span being one", size / (double)(events - counts[CT_END]), "bytes",
                    CT_BENCH_AT_MOST, 5.5);
    close(fd);
    ct_ctrace_reader_free(reader);
}

/* The median of several rounds. */
static double cpu_per_span(struct cactus_trace_options options, size_t per_second)
{
    const size_t spans = SECONDS * per_second / ROUNDS;
    double rounds[ROUNDS];

    ct_bench_session_start("live.ctrace", options);
    for (int i = 0; i < ROUNDS; i++) {
        uint64_t before = ct_bench_other_threads_cpu_ns();

        ct_bench_run_at_rate(ct_bench_spans, spans, per_second);
        cactus_trace_flush();
        rounds[i] = (double)(ct_bench_other_threads_cpu_ns() - before) / (double)spans;
    }
    ct_bench_session_stop();
    return ct_bench_summarize(rounds, ROUNDS).median;
}

/* Of this whole process, which has done nothing else yet. */
static void measure_memory(void)
{
    char status[4096];

    ct_bench_session_start("memory.ctrace", (struct cactus_trace_options){0});
    ct_bench_run_at_rate(ct_bench_spans, 20000, 20000);

    const char *line = strstr(ct_read_text("/proc/self/status", status, sizeof status), "VmRSS:");

    if (!line)
        ct_bench_fail("cannot read /proc/self/status");
    ct_bench_target("resident, one thread and one output",
                    strtod(line + strlen("VmRSS:"), NULL) / 1024, "MiB", CT_BENCH_AT_MOST, 10);
    ct_bench_session_stop();
}

static void measure_cpu(const char *label, struct cactus_trace_options options, double floor)
{
    double cpu = cpu_per_span(options, 1000000);

    ct_bench_row(label, cpu, "ns");
    ct_bench_ratio("  / two counter reads", cpu, floor, CT_BENCH_AT_MOST, 0.5);
}

/* The floor for a thread that looks at the rings as often as the drain does. */
static double share_of_waking(void)
{
    const uint64_t before = ct_bench_thread_cpu_ns();

    for (int i = 0; i < SECONDS * 50; i++)
        poll(NULL, 0, 20);
    return (double)(ct_bench_thread_cpu_ns() - before) / SECONDS / 1e7;
}

int main(void)
{
    const struct cactus_trace_options plain = {0}, flight = {.flight = "1s"};

    ct_bench_title(".ctrace from a running program");
    measure_memory();
    measure_size();

    double floor = ct_bench_cost(ct_bench_two_reads, ct_bench_two_reads, 1).work;

    ct_bench_row("two counter reads", floor, "ns");
    measure_cpu("CPU off the loop a span, a million a second", plain, floor);
    measure_cpu("the same into a flight recorder", flight, floor);
    ct_bench_row("into .ctrace at four million a second", cpu_per_span(plain, 4000000), "ns");
    ct_bench_target("share of a core, flight, 20,000 spans a second",
                    cpu_per_span(flight, 20000) * 20000 / 1e7, "%", CT_BENCH_AT_MOST, 0.25);
    ct_bench_row("  a thread that only wakes every 20 ms", share_of_waking(), "%");
    return 0;
}
