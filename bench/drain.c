/* What the library's own threads cost, writing JSON: at a high rate, a low one, and while off. */
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/filesystem.h"
#include "base/time.h"
#include "ours/session.h"

#define SPANS 2000000
#define QUIET_SECONDS 4

/* The baseline: writes the same lines as the Chrome sink, with one fprintf() for each. */
static double fprintf_ns_per_span(const char *path)
{
    FILE *file = fopen(path, "we");
    uint64_t time = ct_now();
    uint64_t before = ct_bench_thread_cpu_ns();
    int pid = getpid();

    for (size_t i = 0; file && i < SPANS; i++, time += 23 + i % 7)
        fprintf(file,
                ",\n{\"ph\":\"X\",\"name\":\"%s\",\"cat\":\"%s\",\"args\":{\"file\":\"%s\","
                "\"line\":%d,\"function\":\"%s\"},\"pid\":%d,\"tid\":%d,\"ts\":%.3f,\"dur\":%.3f}",
                "tick", "default", "bench/ours/session.c", 52, "ct_bench_spans", pid, pid,
                (double)time / 1000, (double)(10 + i % 3) / 1000);
    if (!file || fclose(file) != 0)
        ct_bench_fail("cannot write %s", path);

    return (double)(ct_bench_thread_cpu_ns() - before) / SPANS;
}

/* CPU time of the library's threads while `spans` are recorded at that rate. */
static double library_ns(size_t spans, size_t per_second)
{
    uint64_t before = ct_bench_other_threads_cpu_ns();

    ct_bench_run_at_rate(ct_bench_spans, spans, per_second);
    cactus_trace_flush();
    return (double)(ct_bench_other_threads_cpu_ns() - before);
}

static uint64_t wake_ups_of_others(void)
{
    static const char field[] = "\nvoluntary_ctxt_switches:";
    DIR *tasks = opendir("/proc/self/task");
    uint64_t total = 0;
    char text[4096];

    if (!tasks)
        ct_bench_fail("cannot read /proc/self/task");
    for (const struct dirent *task; (task = readdir(tasks));) {
        long tid = strtol(task->d_name, NULL, 10);

        snprintf(text, sizeof text, "/proc/self/task/%ld/status", tid);

        const char *found = strstr(ct_read_text(text, text, sizeof text), field);

        if (found && tid != gettid())
            total += strtoull(found + strlen(field), NULL, 10);
    }
    closedir(tasks);
    return total;
}

int main(void)
{
    ct_bench_session_start(NULL, (struct cactus_trace_options){0});

    double ours_alone = library_ns(SPANS, 1000000) / SPANS;

    ct_bench_session_stop();

    /* Neither file is removed before both are written, so both take fresh pages for their cache. */
    double plain_alone = fprintf_ns_per_span("/dev/null");
    double plain = fprintf_ns_per_span(ct_bench_scratch("fprintf.json"));

    ct_bench_session_start("drain.json", (struct cactus_trace_options){0});

    double ours = library_ns(SPANS, 1000000) / SPANS;
    double percent = library_ns((size_t)20000 * QUIET_SECONDS, 20000) / QUIET_SECONDS / 1e7;

    cactus_trace_stop();
    ct_bench_run_at_rate(ct_bench_spans, 2000, 20000); /* the threads are still going to sleep */

    uint64_t wake_ups = wake_ups_of_others();

    ct_bench_run_at_rate(ct_bench_spans, 40000, 20000);
    wake_ups = wake_ups_of_others() - wake_ups;
    ct_bench_session_stop();

    ct_bench_title("The drain and its output thread, into JSON with the default settings");
    ct_bench_row("CPU a span at a million a second, none dropped", ours, "ns");
    ct_bench_row("a plain fprintf writer", plain, "ns");
    ct_bench_row("ours into /dev/null", ours_alone, "ns");
    ct_bench_row("fprintf into /dev/null", plain_alone, "ns");
    ct_bench_ratio("ours / fprintf", ours, plain, CT_BENCH_AT_MOST, 0.2);
    ct_bench_ratio("the same without the file system", ours_alone, plain_alone, CT_BENCH_AT_MOST,
                   0.2);
    ct_bench_target("share of a core at 20,000 spans a second", percent, "%", CT_BENCH_AT_MOST, 1);
    ct_bench_target("wake-ups in 2 s with tracing off", (double)wake_ups, "", CT_BENCH_AT_MOST, 0);
    return 0;
}
