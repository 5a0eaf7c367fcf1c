/* The flight recorder, fed with events whose times are simulated. */
#include "base/alloc.h"
#include "base/hash_table.h"
#include "base/time.h"
#include "flight_recorder/flight_recorder.h"
#include "formats/ctrace/ctrace.h"
#include "stream/site.h"
#include "support/streams/generate.h"
#include "support/streams/packer.h"
#include "support/test.h"

#define START (5 * CT_SECOND)

/* A simulated 1 kHz loop on track 0, and a thread on track 1 that stays in one span. */
static struct {
    struct ct_sink *flight; /* packs events for the recorder */
    struct ct_flight_recorder recorder;
    struct ct_history *history;
    struct ct_async_sink *output;
    struct ct_recording *out;
    uint64_t now;
    uint64_t viewer; /* atomic and relaxed: the output's thread reads it */
} fixture;

static const char *messages = ""; /* the test reads it after waiting for the output */

static void keep_message(const char *message, void *context)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* both threads have messages */

    (void)context;
    pthread_mutex_lock(&mutex);
    messages = ct_test_format("%s%s\n", messages, message);
    pthread_mutex_unlock(&mutex);
}

static void put(enum ct_kind kind, uint32_t track, const char *name)
{
    static const struct ct_overrun overrun = {.budget = 1, .elapsed = 2};
    struct ct_event event = ct_event_at(kind, track, fixture.now++);
    struct ct_track info = {.tid = (int32_t)track + 1};
    struct ct_error error;

    if (kind == CT_TRACK)
        event = ct_event_with(kind, track, event.time, &info, sizeof info);
    else if (kind == CT_OVERRUN)
        event = ct_event_with(kind, track, event.time, &overrun, sizeof overrun);
    else if (kind == CT_SNAPSHOT)
        event = ct_event_with(kind, track, event.time, "why", 3);
    event.site = name ? ct_site_named(name) : CT_NO_SITE;
    if (ct_sink_write(fixture.flight, &event, 1, &error))
        cr_assert_fail("%s", error.text);
}

static void wait_for_output(void)
{
    cr_assert_eq(ct_async_sink_wait(fixture.output, CT_NEVER, CT_IGNORE_ERROR), 0);
}

static uint64_t present_viewer(const struct ct_sink *sink)
{
    (void)sink;
    return __atomic_load_n(&fixture.viewer, __ATOMIC_RELAXED);
}

static void open_recorder(struct ct_sink *sink, struct ct_flight_recorder_options options,
                          bool is_live)
{
    const struct ct_async_sink_options output = {.name = "the output",
                                                 .bytes = 64 * CT_MIB,
                                                 .on_failure = CT_FAILURE_CONTINUES,
                                                 .viewer = is_live ? present_viewer : NULL};
    const size_t size = ct_flight_recorder_size(&options);

    ct_message_redirect(keep_message, NULL);
    fixture.out = ct_recording_new();
    cr_assert_eq(ct_async_sink_new(&fixture.output, sink ? sink : &fixture.out->sink, &output,
                                   CT_IGNORE_ERROR),
                 0);
    fixture.history = ct_history_new(options.span, size, NULL);
    ct_flight_recorder_init(&fixture.recorder, fixture.output, fixture.history, &options, is_live);
    fixture.flight =
        ct_packer_new(&fixture.recorder.input, fixture.history, size / CT_HISTORY_PARTS);
}

static void close_recorder(void)
{
    cr_assert(ct_async_sink_close(fixture.output));
    ct_sink_close(fixture.flight);
    ct_history_free(fixture.history);
}

static void start_loop(void)
{
    fixture.now = START;
    cr_assert_eq(ct_sink_start(fixture.flight, &(struct ct_window){.time = START}, NULL), 0);
    put(CT_TRACK, 0, NULL);
    put(CT_TRACK, 1, NULL);
    put(CT_BEGIN, 1, "waiting");
}

static void start(struct ct_sink *sink, struct ct_flight_recorder_options options)
{
    open_recorder(sink, options, false);
    start_loop();
}

static void run_unwatched(unsigned ms, bool overrun)
{
    for (unsigned i = 0; i < ms; i++) {
        fixture.now += ct_hash(fixture.now) % 100000; /* or it would compress to nothing */
        put(CT_BEGIN, 0, "tick");
        fixture.now += ct_hash(fixture.now) % 100000;
        if (overrun)
            put(CT_OVERRUN, 0, "tick");
        put(CT_END, 0, "tick");
        fixture.now = (fixture.now / CT_MS + 1) * CT_MS;
        if (fixture.now % (10 * CT_MS) == 0)
            put(CT_PROGRESS, 0, NULL);
    }
}

/* So many ticks, after which the output has caught up. */
static void run(unsigned ms, bool overrun)
{
    for (unsigned done = 0; done < ms; done += 100) {
        run_unwatched(CT_MIN(100, ms - done), overrun);
        wait_for_output();
    }
}

static void stop(void)
{
    put(CT_END, 1, "waiting");
    cr_assert_eq(ct_sink_stop(fixture.flight, fixture.now, NULL), 0);
    close_recorder();
    cr_assert(!fixture.out->rules.in_window);
}

/* Checks that the window lacks at most its first 10 ticks. Returns its length in ms. */
static uint64_t assert_whole(const struct ct_recorded_window *recorded)
{
    uint64_t ms = (recorded->stop_time - recorded->window.time) / CT_MS;

    cr_assert_leq(ms - ct_window_count(recorded, CT_BEGIN, "tick"), 10);
    cr_assert_eq(ct_window_count(recorded, CT_BEGIN, "waiting"), 1);
    return ms;
}

static const struct ct_flight_recorder_options usual = {
    .span = CT_SECOND, .after = 100 * CT_MS, .hold_off = 5 * CT_SECOND};

Test(flight, writes_nothing_without_a_trigger_and_its_memory_stays_flat)
{
    start(NULL, usual);
    run(2000, false);

    size_t memory = ct_heap_in_use();

    run(20000, false);
    cr_assert_leq(ct_heap_in_use(), memory + 2 * CT_KIB, "the past varies by one part");
    stop();
    cr_assert_eq(fixture.out->count, 0);
    ct_assert_text(messages, "");
    ct_sites_reset();
    cr_assert_lt(ct_heap_in_use(), 64, "only the list of descriptors stays");
}

Test(flight, a_snapshot_gives_the_past_and_a_short_time_after)
{
    start(NULL, usual);
    run(3000, false);
    put(CT_SNAPSHOT, 0, NULL);
    run(120, false);
    cr_assert(fixture.out->count == 1 && fixture.out->windows->stop_time);
    run(3000, false);
    stop();

    uint64_t ms = assert_whole(fixture.out->windows);

    cr_assert(fixture.out->count == 1 && ms >= 1100 && ms <= 1200, "%lu ms", (unsigned long)ms);
    cr_assert_eq(fixture.out->windows->stop_time, START + 3110 * CT_MS);
    cr_assert_eq(ct_window_count(fixture.out->windows, CT_SNAPSHOT, NULL), 1);
}

Test(flight, a_burst_gives_one_file_and_a_loop_that_keeps_missing_one_for_each_hold_off)
{
    start(NULL, usual);
    run(3000, true);
    cr_assert_eq(fixture.out->count, 1);
    ct_assert_text(messages, "overruns get no new file for 5.0 s (CACTUS_TRACE_FLIGHT_HOLD_OFF)\n");
    run(9000, true);
    stop();
    cr_assert_eq(fixture.out->count, 3);
    cr_assert_geq(assert_whole(&fixture.out->windows[2]), 1100);
}

/* Four files, the last of which ends 710 ms after the start. */
static void use_up_early_files(void)
{
    for (size_t files = 1; files <= 4; files++) {
        put(CT_SNAPSHOT, 0, NULL);
        run(200, false);
        cr_assert(fixture.out->count == files && fixture.out->windows[files - 1].stop_time);
    }
}

Test(flight, a_few_snapshots_skip_the_hold_off_and_the_next_waits_and_keeps_its_history)
{
    start(NULL, usual);
    use_up_early_files();
    run(1200, false);
    put(CT_SNAPSHOT, 0, NULL);
    run(3000, false);
    cr_assert_eq(fixture.out->count, 4);
    ct_assert_contains(messages, "the snapshot's file follows within 3.7 s");
    run(800, false);
    cr_assert(fixture.out->count == 5 && fixture.out->windows[4].stop_time);
    cr_assert_leq(fixture.out->windows[4].window.time, START + CT_SECOND);
    cr_assert_eq(ct_window_count(&fixture.out->windows[4], CT_SNAPSHOT, NULL), 1);
    assert_whole(&fixture.out->windows[4]);
    stop();
}

Test(flight, a_waiting_snapshot_is_written_before_it_would_be_evicted)
{
    start(NULL, (struct ct_flight_recorder_options){.size = 32 * CT_KIB, .hold_off = CT_NEVER});
    use_up_early_files();
    run(20000, false);
    put(CT_SNAPSHOT, 0, NULL);
    run(30000, false);
    cr_assert_eq(fixture.out->count, 5);
    cr_assert_eq(ct_window_count(&fixture.out->windows[4], CT_SNAPSHOT, NULL), 1);
    stop();
}

Test(flight, a_stop_completes_the_file_of_a_trigger_that_is_waiting)
{
    start(NULL, usual);
    run(1, true);
    run(499, false);
    put(CT_SNAPSHOT, 0, NULL);
    stop();
    cr_assert_eq(fixture.out->count, 2);
    cr_assert_eq(assert_whole(&fixture.out->windows[0]), 110);
    cr_assert_eq(assert_whole(&fixture.out->windows[1]), 500);
}

static pthread_mutex_t stall = PTHREAD_MUTEX_INITIALIZER;
static const struct ct_sink_calls *recording_calls;

static int write_unless_stalled(struct ct_sink *sink, const struct ct_event *events, size_t count,
                                struct ct_error *error)
{
    pthread_mutex_lock(&stall);
    pthread_mutex_unlock(&stall);
    return recording_calls->write(sink, events, count, error);
}

Test(flight, a_size_bounds_the_history_and_a_stalled_output_loses_none_of_it)
{
    static struct ct_sink_calls calls;
    struct ct_recording *out = ct_recording_new();

    calls = *(recording_calls = out->sink.calls);
    calls.write = write_unless_stalled;
    out->sink.calls = &calls;
    start(&out->sink,
          (struct ct_flight_recorder_options){CT_NEVER, 64 * CT_KIB, .after = 20 * CT_SECOND});
    run(50000, false);
    pthread_mutex_lock(&stall);
    put(CT_SNAPSHOT, 0, NULL);
    run_unwatched(30000, false); /* evicts every chunk that the output is waiting to write */
    pthread_mutex_unlock(&stall);
    stop();

    /* Here a chunk has only ten ticks, and takes a page of 512 bytes. */
    uint64_t kept_ms = assert_whole(out->windows) - 20010;

    cr_assert(kept_ms > 1000 && kept_ms <= 1280, "%lu ms", (unsigned long)kept_ms);
    cr_assert_eq(ct_test_count(messages, "hold less of the past than"), 1);
}

Test(flight, a_file_that_fails_does_not_cost_the_next)
{
    struct ct_error error;
    struct ct_file *file;

    cr_assert_eq(ct_file_new(&file, ct_test_path("dir/t.ctrace"), &error), 0);
    start(ct_ctrace_sink(file), usual);
    run(1000, true);
    cr_assert_eq(ct_test_count(messages, "cannot create"), 1);
    ct_shell("mkdir dir");
    run(5000, true);
    stop();
    cr_assert_geq(assert_whole(ct_recording_of_file("dir/t.ctrace")->windows), 1100);
    ct_file_free(file);
}

Test(flight, each_viewer_gets_the_past_and_then_the_present)
{
    open_recorder(NULL, (struct ct_flight_recorder_options){.span = CT_SECOND}, true);
    start_loop();
    run(3000, true);
    cr_assert_eq(fixture.out->count, 0);
    __atomic_store_n(&fixture.viewer, 1, __ATOMIC_RELAXED);
    wait_for_output();
    run(2000, true);
    stop();
    cr_assert_eq(fixture.out->count, 1);

    uint64_t ms = assert_whole(fixture.out->windows);

    cr_assert(ms >= 3000 && ms <= 3100);
}

/*
 * Returns where in `whole` the part ends. The two are aligned at a flow step, whose time is unique.
 */
static size_t assert_stretch_of(struct ct_recorded_window part,
                                const struct ct_recorded_window *whole)
{
    size_t at = 0;

    for (; part.events->kind != CT_FLOW_STEP; part.events++)
        cr_assert(--part.count);
    while (whole->events[at].time != part.events->time || whole->events[at].kind != CT_FLOW_STEP)
        at++;
    return ct_assert_part_of(&part, whole, at);
}

Test(flight, every_file_is_a_complete_and_unchanged_stretch_of_any_stream)
{
    for (uint64_t seed = 0; seed < 4; seed++) {
        const struct ct_recorded_window *recorded = ct_generate_stream(seed, 30000);
        struct ct_flight_recorder_options options = {seed % 2 * 20 * CT_MS,
                                                     64 * CT_KIB + seed / 2 * 200 * CT_KIB,
                                                     .after = CT_MS, .hold_off = 30 * CT_MS};
        size_t end = 0;

        open_recorder(NULL, options, false);
        ct_sink_start(fixture.flight, &recorded->window, NULL);
        for (size_t at = 0; at < recorded->count; at += 100) {
            ct_sink_write(fixture.flight, recorded->events + at, CT_MIN(100, recorded->count - at),
                          NULL);
            wait_for_output();
        }
        ct_sink_stop(fixture.flight, recorded->stop_time, NULL);
        close_recorder();

        const struct ct_recording *out = fixture.out;

        cr_assert_gt(out->count, 3);
        for (size_t i = 0; i < out->count; i++)
            end = assert_stretch_of(out->windows[i], recorded);
        for (; end < recorded->count; end++)
            cr_assert_neq(recorded->events[end].kind, CT_SNAPSHOT);
    }
}
