/* The .ctrace writer and reader on generated events, as the command uses them. */
#include <fcntl.h>
#include <unistd.h>

#include "base/hash_table.h"
#include "formats/ctrace/ctrace.h"
#include "formats/ctrace/reader.h"
#include "stream/batch.h"
#include "stream/kinds.h"
#include "stream/site.h"
#include "support/bench.h"

#define BATCH CT_BATCH_EVENTS
#define BATCHES 64
#define ROUNDS 600
#define EVENTS ((double)BATCH * BATCHES * ROUNDS)

static struct ct_event events[BATCHES * BATCH];

static void check(int code, const struct ct_error *error)
{
    if (code)
        ct_bench_fail("%s", error->text);
}

/* Ticks of three spans inside a fourth; with `mixed`, counters and flows take the place of two. */
static void make_events(bool mixed)
{
    static const uint8_t kinds[2][8] = {
        {CT_BEGIN, CT_BEGIN, CT_END, CT_BEGIN, CT_END, CT_BEGIN, CT_END, CT_END},
        {CT_BEGIN, CT_BEGIN, CT_END, CT_COUNTER, CT_COUNTER, CT_FLOW_BEGIN, CT_FLOW_END, CT_END},
    };
    static const char *const names[] = {"tick", "a", "a", "b", "b", "c", "c", "tick"};

    for (size_t i = 0; i < CT_COUNT(events); i++) {
        struct ct_event *event = &events[i];

        *event = ct_event_at(kinds[mixed][i % 8], 0, 0);
        event->site = ct_site_intern(&(struct ct_site){names[i % 8], "", "loop.c", "run", 1, 0});
        if (event->kind == CT_COUNTER) {
            event->flags = CT_REAL;
            event->value.real = 1 / (double)(i + 1);
        } else if (ct_event_is(event, CT_FLOW_MARKER)) {
            event->value.id = i / 8;
        }
    }
}

/* Returns the CPU ns per event. The events' times are set outside the measurement. */
static double write_events(struct ct_sink *sink, uint64_t gap_max)
{
    struct ct_track info = {.tid = 1};
    struct ct_event event = ct_event_with(CT_TRACK, 0, 0, &info, sizeof info);
    struct ct_error error;
    uint64_t spent = 0, now = 0;

    check(ct_sink_start(sink, &(struct ct_window){0}, &error), &error);
    check(ct_sink_write(sink, &event, 1, &error), &error);
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < CT_COUNT(events); i++)
            events[i].time = now += 10 + ct_hash(now) % gap_max;
        event = ct_event_at(CT_PROGRESS, 0, now);

        uint64_t start = ct_bench_thread_cpu_ns();

        for (size_t at = 0; at < CT_COUNT(events); at += BATCH)
            check(ct_sink_write(sink, events + at, BATCH, &error), &error);
        check(ct_sink_write(sink, &event, 1, &error), &error);
        spent += ct_bench_thread_cpu_ns() - start;
    }
    check(ct_sink_stop(sink, now, &error), &error);
    ct_sink_close(sink);
    return (double)spent / EVENTS;
}

static double read_events(const char *path)
{
    struct ct_ctrace_reader *reader = ct_ctrace_reader_new();
    uint64_t start = ct_bench_thread_cpu_ns();
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct ct_ctrace_item item;
    struct ct_error error;
    size_t count = 0;

    do {
        check(ct_ctrace_read(reader, fd, &item, &error), &error);
        count += item.count;
    } while (item.kind != CT_CTRACE_END);
    if ((double)count != EVENTS + ROUNDS + 1)
        ct_bench_fail("%zu events were read", count);
    close(fd);
    ct_ctrace_reader_free(reader);
    return (double)(ct_bench_thread_cpu_ns() - start) / EVENTS;
}

static void measure(const char *title, bool mixed, uint64_t gap_max)
{
    struct ct_error error;
    struct ct_file *file;

    check(ct_file_new(&file, ct_bench_scratch("events.ctrace"), &error), &error);
    make_events(mixed);
    ct_bench_title(".ctrace, %s", title);
    ct_bench_row("writing, CPU per event", write_events(ct_ctrace_sink(file), gap_max), "ns");
    ct_bench_row("size per event", (double)file->size / EVENTS, "bytes");
    ct_bench_target("reading", 1000 / read_events(file->path), "M events/s", CT_BENCH_AT_LEAST, 20);
    unlink(file->path);
    ct_file_free(file);
}

static void ignore_message(const char *message, void *context)
{
    (void)message;
    (void)context;
}

int main(void)
{
    ct_message_redirect(ignore_message, NULL);
    measure("spans up to 100 ns apart", false, 90);
    measure("spans, counters and flows up to 10 us apart", true, 10000);
    return 0;
}
