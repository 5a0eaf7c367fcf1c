/* The Perfetto and CTF sinks' CPU time and bytes, against the Chrome sink's on the same events. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash_table.h"
#include "base/time.h"
#include "base/trace_directory.h"
#include "formats/formats.h"
#include "stream/batch.h"
#include "stream/site.h"
#include "support/bench.h"

#define EVENTS 400000
#define ROUNDS 7
#define THREADS 4
#define REPEATS_PER_THREAD 100 /* of a pattern, before the next thread has its turn */
#define START (86400 * CT_SECOND)

struct pattern_event {
    enum ct_kind kind;
    const char *name; /* NULL ends a pattern */
    uint8_t flags;
    const char *text;
};

struct workload {
    const char *name;
    struct pattern_event pattern[16];
};

static const struct workload workloads[] = {
    {"spans", {{CT_BEGIN, "tick", 0, NULL}, {CT_END, "tick", 0, NULL}}},
    {"control loop",
     {
         {CT_FRAME, "loop", 0, NULL},
         {CT_BEGIN, "tick", 0, NULL},
         {CT_ARG, "cycle", 0, NULL},
         {CT_BEGIN, "sense", 0, NULL},
         {CT_END, "sense", 0, NULL},
         {CT_BEGIN, "", CT_TEXT, "left knee"},
         {CT_COUNTER, "error", CT_REAL, NULL},
         {CT_END, "", 0, NULL},
         {CT_FLOW_BEGIN, "plan", 0, NULL},
         {CT_FLOW_END, "plan", 0, NULL},
         {CT_END, "tick", 0, NULL},
     }},
    {"counters", {{CT_COUNTER, "queue", 0, NULL}}},
    {"log messages", {{CT_LOG, "joint %d is %f rad off", CT_WARN, "joint 3 is 0.012500 rad off"}}},
};

struct cost {
    double ns, bytes; /* for each event */
};

static struct ct_event event_of(const struct pattern_event *step, uint32_t track, uint64_t time,
                                uint64_t id)
{
    struct ct_site site = {step->name, "", "src/controller.c", "control_loop", 120, 0};
    struct ct_event event = ct_event_at(step->kind, track, time);

    if (step->text)
        event = ct_event_with(step->kind, track, time, step->text, strlen(step->text));
    else if (step->flags & CT_REAL)
        event.value.real = 1.0 / (double)id;
    else
        event.value.id = id;
    event.site = ct_site_intern(&site);
    event.flags = step->flags;
    return event;
}

/* Whole patterns only. Returns the count. */
static size_t generate(struct ct_event *events, const struct workload *workload)
{
    uint64_t time = START;
    size_t count = 0;

    for (uint64_t repeat = 1; count + CT_COUNT(workload->pattern) <= EVENTS; repeat++)
        for (const struct pattern_event *step = workload->pattern; step->name; step++) {
            time += 50 + ct_hash(time) % 4000;
            events[count++] =
                event_of(step, (uint32_t)(repeat / REPEATS_PER_THREAD % THREADS), time, repeat);
        }
    return count;
}

static int write_window(struct ct_sink *sink, const struct ct_event *events, size_t count,
                        struct ct_error *error)
{
    struct ct_track track = {.process = {.key = 1, .pid = 12345, .name = "robot"}, .name = "loop"};
    int code = ct_sink_start(sink, &(struct ct_window){START, track.process}, error);

    for (uint32_t i = 0; i < THREADS && code == 0; i++) {
        struct ct_event declaration = ct_event_with(CT_TRACK, i, START, &track, sizeof track);

        track.tid = track.process.pid + (int32_t)i;
        code = ct_sink_write(sink, &declaration, 1, error);
    }
    for (size_t at = 0; at < count && code == 0; at += CT_BATCH_EVENTS)
        code = ct_sink_write(sink, events + at, CT_MIN(CT_BATCH_EVENTS, count - at), error);
    return code ? code : ct_sink_stop(sink, events[count - 1].time, error);
}

static struct cost measure(const char *format_name, const struct ct_event *events, size_t count)
{
    const struct ct_format *format = ct_format_named(ct_strview(format_name));
    struct ct_sink *sink = NULL;
    struct ct_file *file = NULL;
    struct ct_error error;

    if (ct_format_new_file(format, &file, ct_bench_scratch("trace"), &error) != 0 ||
        !(sink = format->new_sink(file)))
        ct_bench_fail("cannot make a sink");

    uint64_t before = ct_bench_thread_cpu_ns();

    if (write_window(sink, events, count, &error) != 0)
        ct_bench_fail("%s", error.text);

    struct cost cost = {(double)(ct_bench_thread_cpu_ns() - before) / (double)count,
                        (double)file->size / (double)count};

    ct_trace_remove(AT_FDCWD, file->path);
    ct_sink_close(sink);
    ct_file_free(file);
    return cost;
}

static void compare(const struct workload *workload, struct ct_event *events)
{
    size_t count = generate(events, workload);
    double json_ns[ROUNDS], perfetto_ns[ROUNDS], ctf_ns[ROUNDS];
    struct cost json, perfetto, ctf;

    for (int round = 0; round < ROUNDS; round++) {
        json = measure("chrome", events, count);
        perfetto = measure("perfetto", events, count);
        ctf = measure("ctf", events, count);
        json_ns[round] = json.ns;
        perfetto_ns[round] = perfetto.ns;
        ctf_ns[round] = ctf.ns;
    }
    json.ns = ct_bench_summarize(json_ns, ROUNDS).median;
    perfetto.ns = ct_bench_summarize(perfetto_ns, ROUNDS).median;
    ctf.ns = ct_bench_summarize(ctf_ns, ROUNDS).median;
    ct_bench_title("Perfetto and CTF against Chrome JSON, written to a file: %s", workload->name);
    ct_bench_row("JSON, CPU per event", json.ns, "ns");
    ct_bench_row("Perfetto, CPU per event", perfetto.ns, "ns");
    ct_bench_row("CTF, CPU per event", ctf.ns, "ns");
    ct_bench_row("JSON, size per event", json.bytes, "bytes");
    ct_bench_row("Perfetto, size per event", perfetto.bytes, "bytes");
    ct_bench_row("CTF, size per event", ctf.bytes, "bytes");
    ct_bench_ratio("CPU, Perfetto / JSON", perfetto.ns, json.ns, CT_BENCH_AT_MOST, 1);
    ct_bench_ratio("size, Perfetto / JSON", perfetto.bytes, json.bytes, CT_BENCH_AT_MOST, 0.5);
    ct_bench_ratio("CPU, CTF / JSON", ctf.ns, json.ns, CT_BENCH_AT_MOST, 1);
}

static void ignore_message(const char *message, void *context)
{
    (void)message, (void)context;
}

int main(void)
{
    struct ct_event *events = ct_bench_allocate(EVENTS, sizeof *events);

    ct_message_redirect(ignore_message, NULL);
    for (size_t i = 0; i < CT_COUNT(workloads); i++)
        compare(&workloads[i], events);
    free(events);
    return 0;
}
