/*
 * usage: merge [MILLIONS_OF_EVENTS]
 * The rate and memory of `cactus-trace merge`, on generated .ctrace files of 50 and 500 processes.
 */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/hash_table.h"
#include "formats/ctrace/ctrace.h"
#include "formats/ctrace/reader.h"
#include "stream/kinds.h"
#include "stream/site.h"
#include "stream/stream_builder.h"
#include "support/bench.h"

#define TICK_EVENTS 20
#define PERIOD_NS 1000000
#define PROCESSES_MAX 500

struct cost {
    double cpu_s, wall_s, peak_mib;
};

static void check(int code, const struct ct_error *error)
{
    if (code < 0)
        ct_bench_fail("%s", error->text);
}

static void put(struct ct_stream_builder *builder, enum ct_kind kind, uint32_t site, uint64_t id,
                uint64_t *time)
{
    struct ct_event event = ct_event_at(kind, 0, *time += 100 + ct_hash(*time) % 4000);

    event.site = site;
    event.value.id = id;
    ct_stream_builder_put(builder, &event);
}

/*
 * Each tick ends a flow from the process before, and begins one to the process after. So the first
 * process's ends and the last one's begins have no match.
 */
static void put_tick(struct ct_stream_builder *builder, const uint32_t *sites, uint64_t process,
                     uint64_t tick, uint64_t time)
{
    put(builder, CT_BEGIN, sites[0], 0, &time);
    put(builder, CT_FLOW_END, sites[1], (process << 32) + tick, &time);
    for (int phase = 2; phase < 9; phase++) {
        put(builder, CT_BEGIN, sites[phase], 0, &time);
        put(builder, CT_END, 0, 0, &time);
    }
    put(builder, CT_COUNTER, sites[9], tick % 100, &time);
    put(builder, CT_COUNTER, sites[10], tick, &time);
    put(builder, CT_FLOW_BEGIN, sites[1], ((process + 1) << 32) + tick + 1, &time);
    put(builder, CT_END, 0, 0, &time);
    if (tick % 2)
        *ct_batch_next(&builder->batch) = ct_event_at(CT_PROGRESS, 0, time);
}

static void write_process(const char *path, uint64_t process, uint64_t ticks)
{
    static const char *const names[] = {"tick",  "job", "read",  "filter", "estimate", "plan",
                                        "limit", "mix", "write", "error",  "count"};
    static struct ct_stream_builder builder;
    int32_t pid = 1000 + (int32_t)process;
    struct ct_window window = {PERIOD_NS + process * 997, {process + 1, 0, {1}, pid, "node", ""}};
    struct ct_track track = {window.process, CT_THREAD_TRACK, pid, "loop"};
    uint32_t sites[CT_COUNT(names)];
    struct ct_error error;
    struct ct_file *file;
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);

    for (size_t i = 0; i < CT_COUNT(names); i++)
        sites[i] = ct_site_named(names[i]);
    check(ct_file_borrow(&file, fd, path, &error), &error);

    struct ct_sink *sink = ct_ctrace_sink(file);

    check(ct_sink_start(sink, &window, &error), &error);
    ct_stream_builder_reset(&builder, sink);
    ct_stream_builder_add_track(&builder, &track, window.time);
    for (uint64_t tick = 0; tick < ticks; tick++)
        put_tick(&builder, sites, process, tick, window.time + tick * PERIOD_NS);
    check(ct_batch_send(&builder.batch, &error), &error);
    check(ct_sink_stop(sink, window.time + ticks * PERIOD_NS, &error), &error);
    ct_sink_close(sink);
    ct_file_free(file);
    close(fd);
}

static uint64_t count_events(const char *path)
{
    struct ct_ctrace_reader *reader = ct_ctrace_reader_new();
    struct ct_ctrace_item item = {0};
    struct ct_error error;
    uint64_t count = 0;
    int fd = open(path, O_RDONLY);

    while (item.kind != CT_CTRACE_END) {
        check(ct_ctrace_read(reader, fd, &item, &error), &error);
        for (size_t i = 0; item.kind == CT_CTRACE_EVENTS && i < item.count; i++)
            count += !ct_event_is(&item.events[i], CT_STRUCTURAL);
    }
    ct_ctrace_reader_free(reader);
    close(fd);
    return count;
}

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static struct cost run(const char *const *arguments)
{
    uint64_t start = ct_bench_now_ns();
    struct rusage usage;
    int status;
    pid_t child;

    if (posix_spawn(&child, arguments[0], NULL, NULL, (char *const *)arguments, environ) != 0 ||
        wait4(child, &status, 0, &usage) != child || status != 0)
        ct_bench_fail("%s %s failed", arguments[0], arguments[1]);
    return (struct cost){seconds(usage.ru_utime) + seconds(usage.ru_stime),
                         (double)(ct_bench_now_ns() - start) / 1e9, (double)usage.ru_maxrss / 1024};
}

/* If `floor` is set, it gets the cost of converting the result, which has nothing left to merge. */
static struct cost merge(unsigned processes, uint64_t events, struct cost *floor)
{
    const char *command = ct_bench_built("bin/cactus-trace");
    const char *output = ct_bench_scratch("all.ctrace");
    const char *arguments[PROCESSES_MAX + 5] = {command, "merge", "-o", output};
    uint64_t ticks = events / TICK_EVENTS / processes;

    for (unsigned i = 0; i < processes; i++) {
        char name[32];

        snprintf(name, sizeof name, "%u.ctrace", i);
        write_process(arguments[4 + i] = ct_bench_scratch(name), i, ticks);
    }

    struct cost cost = run(arguments);

    for (unsigned i = 0; i < processes; i++)
        unlink(arguments[4 + i]);
    if (count_events(output) != ticks * TICK_EVENTS * processes)
        ct_bench_fail("the merged trace lacks events");
    if (floor)
        *floor = run((const char *const[]){command, "convert", output, "-o", "/dev/null",
                                           "--format", "ctrace", NULL});
    unlink(output);
    return cost;
}

int main(int count, char **arguments)
{
    uint64_t millions = count > 1 ? strtoull(arguments[1], NULL, 10) : 100;
    uint64_t events = CT_MAX(millions, 1) * 1000000;
    double size = (double)events / 1e6;
    struct cost floor;
    struct cost whole = merge(50, events, &floor);
    struct cost quarter = merge(50, events / 4, NULL);
    struct cost many = merge(PROCESSES_MAX, events / 4, NULL);

    ct_bench_title("Merging %.0f million events of 50 processes, a tenth of them flow markers",
                   size);
    ct_bench_target("by the clock", size / whole.wall_s, "M events/s", CT_BENCH_AT_LEAST, 10);
    ct_bench_row("by CPU time", size / whole.cpu_s, "M events/s");
    ct_bench_row("CPU time, against converting as many", whole.cpu_s / floor.cpu_s, "x");
    ct_bench_target("peak memory", whole.peak_mib, "MiB", CT_BENCH_AT_MOST, 256);
    ct_bench_ratio("CPU time an event, against a quarter the input", whole.cpu_s, 4 * quarter.cpu_s,
                   CT_BENCH_AT_MOST, 1.25);
    ct_bench_row("500 processes, by CPU time", size / 4 / many.cpu_s, "M events/s");
    ct_bench_row("500 processes, peak memory", many.peak_mib, "MiB");
    return 0;
}
