/*
 * usage: PROGRAM hot|cold|load
 * Once standard input has ended, measures one tracer and writes a struct ct_bench_tracy_report.
 */
#include <dirent.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support/tracy.h"
#include "tracy/tracer.h"

#define LOAD_SECONDS 3
#define CATCH_UP_US 300000 /* for the background threads to send what is queued */

size_t ct_tracer_zones;

static const char *read_task_file(const char *task, const char *name, char *text, int size)
{
    char path[300];

    snprintf(path, sizeof path, "/proc/self/task/%s/%s", task, name);

    FILE *file = fopen(path, "re");

    if (!file || !fgets(text, size, file))
        ct_bench_fail("cannot read %s", path);
    fclose(file);
    return text;
}

/* The CPU time so far of the tracer's background threads. With `cores`, also moves them there. */
static uint64_t workers_cpu_ns(const cpu_set_t *cores)
{
    DIR *tasks = opendir("/proc/self/task");
    uint64_t total = 0;
    char text[80];

    if (!tasks)
        ct_bench_fail("cannot list the threads");
    for (const struct dirent *task; (task = readdir(tasks));) {
        if (*task->d_name == '.' ||
            !strstr(read_task_file(task->d_name, "comm", text, sizeof text), ct_tracer_worker_name))
            continue;
        total += strtoull(read_task_file(task->d_name, "schedstat", text, sizeof text), NULL, 10);
        if (cores)
            sched_setaffinity((pid_t)strtol(task->d_name, NULL, 10), sizeof *cores, cores);
    }
    closedir(tasks);
    if (total == 0)
        ct_bench_fail("no thread named %s has run", ct_tracer_worker_name);
    return total;
}

static void keep_workers_off_this_core(void)
{
    cpu_set_t other;

    ct_bench_pin(1);
    sched_getaffinity(0, sizeof other, &other);
    workers_cpu_ns(&other);
    ct_bench_pin(0);
}

static double peak_mib(void)
{
    struct rusage usage = {0};

    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss / 1024;
}

static struct ct_bench_cold measure_cold(void)
{
    ct_tracer_zones += (size_t)CT_BENCH_COLD_TICKS * CT_BENCH_SITES;
    return ct_bench_cold(&ct_bench_different_spans, ct_tracer_record);
}

static struct ct_bench_tracy_load measure_load(void)
{
    double memory = peak_mib();
    uint64_t cpu = workers_cpu_ns(NULL);
    struct ct_bench_cost cost = ct_bench_cost(ct_tracer_record, ct_bench_two_reads, LOAD_SECONDS);

    usleep(CATCH_UP_US);
    cpu = workers_cpu_ns(NULL) - cpu;
    return (struct ct_bench_tracy_load){cost.work, (double)cpu / (double)ct_tracer_zones,
                                        peak_mib() - memory};
}

int main(int argc, char **argv)
{
    static struct ct_bench_tracy_report report;
    const char *mode = argc == 2 ? argv[1] : "";

    ct_tracer_prepare();
    while (getchar() != EOF)
        continue;

    /* The stock client takes a while to start up. */
    usleep(2 * CATCH_UP_US);
    keep_workers_off_this_core();
    if (strcmp(mode, "hot") == 0)
        report.hot = ct_bench_hot(ct_tracer_record);
    else if (strcmp(mode, "cold") == 0)
        report.cold = measure_cold();
    else
        report.load = measure_load();
    report.zones = ct_tracer_zones;
    usleep(CATCH_UP_US);

    /* Skips the tracers' shutdown, which would wait for an answer that this viewer never sends. */
    _exit(write(STDOUT_FILENO, &report, sizeof report) != sizeof report);
}
