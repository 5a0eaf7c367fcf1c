/* usage: lttng-session hot|cold|cost RESULT_FILE. Runs inside a session; see support/lttng.h. */
#include <cactus_trace/cactus_trace.h>
#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "formats/lttng/lttng.h"
#include "lttng/direct.h"
#include "stream/batch.h"
#include "stream/site.h"
#include "support/lttng.h"

#define RING (16 * CT_MIB) /* holds a whole round */
#define ROUNDS 15
#define BATCHES 80
static const size_t spans = BATCHES * CT_BATCH_EVENTS / 2; /* in a round */

CT_INLINE void fire_pair(void)
{
    lttng_ust_tracepoint(cactus_trace_peer, begin, "tick");
    lttng_ust_tracepoint(cactus_trace_peer, end, "tick");
}

static void fire_pairs(size_t count)
{
    while (count--)
        fire_pair();
}

#define PAIR(n)                                                                                    \
    lttng_ust_tracepoint(cactus_trace_peer, begin, "step " #n);                                    \
    CT_BENCH_STEP(n)                                                                               \
    lttng_ust_tracepoint(cactus_trace_peer, end, "step " #n);

CT_BENCH_TICK(ct_bench_different_pairs, PAIR);

static double cpu_per_span(uint64_t since)
{
    return (double)(ct_bench_thread_cpu_ns() - since) / (double)spans;
}

static double cost_of_direct(void)
{
    uint64_t before = ct_bench_thread_cpu_ns();

    fire_pairs(spans);
    return cpu_per_span(before);
}

static double cost_of_sink(void)
{
    static struct ct_event events[CT_BATCH_EVENTS];
    struct ct_track track = {.tid = 1, .name = "loop"};
    struct ct_event declaration = ct_event_with(CT_TRACK, 0, 0, &track, sizeof track);
    struct ct_sink *sink = NULL;
    struct ct_error error;

    for (size_t i = 0; i < CT_BATCH_EVENTS; i++) {
        events[i] = ct_event_at(i % 2 ? CT_END : CT_BEGIN, 0, 1);
        events[i].site = ct_site_named("tick");
    }
    if (ct_lttng_sink(&sink, &error) || ct_sink_start(sink, &(struct ct_window){0}, &error) ||
        ct_sink_write(sink, &declaration, 1, &error))
        ct_bench_fail("%s", error.text);

    uint64_t before = ct_bench_thread_cpu_ns();

    for (size_t i = 0; i < BATCHES; i++)
        if (ct_sink_write(sink, events, CT_BATCH_EVENTS, &error))
            ct_bench_fail("%s", error.text);

    double cost = cpu_per_span(before);

    ct_sink_stop(sink, 1, &error);
    ct_sink_close(sink);
    return cost;
}

/* The CPU time of every thread but the recording one, from the ring to the tracepoint. */
static double cost_of_library(void)
{
    uint64_t before = ct_bench_process_cpu_ns() - ct_bench_thread_cpu_ns();

    for (size_t i = 0; i < spans; i++) {
        CACTUS_TRACE_SCOPE("tick");
    }
    cactus_trace_flush();
    return (double)(ct_bench_process_cpu_ns() - ct_bench_thread_cpu_ns() - before) / (double)spans;
}

/* A loss would make the output look cheaper than it is. */
static void fail_on_message(const char *message, void *context)
{
    (void)context;
    fprintf(stderr, "%s\n", message);
    _exit(1);
}

/* Cores can differ in speed, so every thread that fires tracepoints runs on the same one. */
static void move_threads_to_this_core(void)
{
    cpu_set_t core;
    glob_t tasks;

    if (sched_getaffinity(0, sizeof core, &core) != 0 || glob("/proc/self/task/*", 0, NULL, &tasks))
        ct_bench_fail("cannot list the threads");
    for (size_t i = 0; i < tasks.gl_pathc; i++)
        sched_setaffinity((pid_t)strtol(basename(tasks.gl_pathv[i]), NULL, 10), sizeof core, &core);
    globfree(&tasks);
}

/* The three alternate, so that all meet the same state of the machine and of LTTng's buffers. */
static struct ct_bench_lttng_cost measure_costs(void)
{
    double direct[ROUNDS], sink[ROUNDS], library[ROUNDS];

    setenv("CACTUS_TRACE_OUTPUT", "lttng", 1);
    ct_message_redirect(fail_on_message, NULL);
    if (cactus_trace_init(NULL) != 0 || cactus_trace_thread_register("loop", RING) != 0)
        ct_bench_fail("%s", cactus_trace_error());
    for (size_t round = 0; round < ROUNDS; round++) {
        ct_bench_pin(1);
        move_threads_to_this_core();
        direct[round] = cost_of_direct();
        sink[round] = cost_of_sink();
        ct_bench_pin(0); /* the rings still cross from one core to another */
        library[round] = cost_of_library();
    }
    cactus_trace_shutdown();
    return (struct ct_bench_lttng_cost){
        .direct = ct_bench_summarize(direct, ROUNDS).median,
        .sink = ct_bench_summarize(sink, ROUNDS).median,
        .library = ct_bench_summarize(library, ROUNDS).median,
    };
}

static void save(const char *path, const void *result, size_t size)
{
    FILE *file = fopen(path, "wbe");

    if (!file || fwrite(result, size, 1, file) != 1 || fclose(file) != 0)
        ct_bench_fail("cannot write %s", path);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        ct_bench_fail("usage: lttng-session hot|cold|cost RESULT_FILE");
    if (!lttng_ust_tracepoint_enabled(cactus_trace_peer, begin))
        ct_bench_fail("no LTTng session is recording");
    if (strcmp(argv[1], "cost") == 0) {
        struct ct_bench_lttng_cost cost = measure_costs();

        save(argv[2], &cost, sizeof cost);
        return 0;
    }
    ct_bench_pin(0);
    if (strcmp(argv[1], "cold") == 0) {
        struct ct_bench_cold cold = ct_bench_cold(&ct_bench_different_pairs, fire_pairs);

        save(argv[2], &cold, sizeof cold);
    } else {
        struct ct_bench_hot hot = ct_bench_hot(fire_pairs);

        save(argv[2], &hot, sizeof hot);
    }
    return 0;
}
