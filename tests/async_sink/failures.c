/*
 * Whatever fails on an output's way, a sink that was started is stopped, and a failure of that stop
 * is reported. The linker routes the library's allocations through this file, which makes them
 * fail.
 */
#include <stdio.h>

#include "async_sink/async_sink.h"
#include "base/alloc.h"
#include "flight_recorder/flight_recorder.h"
#include "formats/ctrace/ctrace.h"
#include "stream/rotation.h"
#include "support/streams/generate.h"
#include "support/streams/packer.h"
#include "support/test.h"

#define UNLIMITED INT64_MAX

/* Atomic and relaxed: both threads count it down, and it orders nothing. */
static int64_t allocations_left = UNLIMITED;

static int64_t allow_allocations(int64_t count)
{
    return __atomic_exchange_n(&allocations_left, count, __ATOMIC_RELAXED);
}

static bool may_allocate(void)
{
    return __atomic_fetch_sub(&allocations_left, 1, __ATOMIC_RELAXED) > 0;
}

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*): the linker's --wrap asks for these names. */
__typeof__(ct_alloc) __real_ct_alloc, __wrap_ct_alloc;
__typeof__(ct_copy) __real_ct_copy, __wrap_ct_copy;
__typeof__(ct_grow_array) __real_ct_grow_array, __wrap_ct_grow_array;

void *__wrap_ct_alloc(size_t size)
{
    return may_allocate() ? __real_ct_alloc(size) : NULL;
}

char *__wrap_ct_copy(const void *data, size_t length)
{
    return may_allocate() ? __real_ct_copy(data, length) : NULL;
}

bool __wrap_ct_grow_array(void *array_pointer, size_t *capacity, size_t count, size_t item_size)
{
    return may_allocate() && __real_ct_grow_array(array_pointer, capacity, count, item_size);
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*) */

/* A sink that counts its calls, fails on request, and otherwise passes them to `next`, if set. */
static struct {
    struct ct_sink sink;
    struct ct_sink *next;
    int write_errno, stop_errno;
    unsigned starts, stops;
} spy;

/* Here and in `spy`: the output's thread writes, and the test reads after waiting for that. */
static char messages[4096];

static void keep_message(const char *message, void *context)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* both threads have messages */

    (void)context;
    pthread_mutex_lock(&mutex);

    size_t length = strlen(messages);

    snprintf(messages + length, sizeof messages - length, "%s\n", message);
    pthread_mutex_unlock(&mutex);
}

static int spy_start(struct ct_sink *sink, const struct ct_window *window, struct ct_error *error)
{
    (void)sink;
    spy.starts++;
    return spy.next ? ct_sink_start(spy.next, window, error) : 0;
}

static int spy_write(struct ct_sink *sink, const struct ct_event *events, size_t count,
                     struct ct_error *error)
{
    (void)sink;
    if (spy.write_errno)
        return CT_FAIL(error, spy.write_errno, "the write failed");
    return spy.next ? ct_sink_write(spy.next, events, count, error) : 0;
}

static int spy_flush(struct ct_sink *sink, struct ct_error *error)
{
    (void)sink;
    return spy.next ? ct_sink_flush(spy.next, error) : 0;
}

static int spy_stop(struct ct_sink *sink, uint64_t time, struct ct_error *error)
{
    (void)sink;
    spy.stops++;
    if (spy.stop_errno)
        return CT_FAIL(error, spy.stop_errno, "the stop failed");
    return spy.next ? ct_sink_stop(spy.next, time, error) : 0;
}

static void spy_close(struct ct_sink *sink)
{
    (void)sink;
    ct_sink_close(spy.next);
}

enum stage {
    NO_STAGE,
    ROTATION,
    FLIGHT_RECORDER,
    STAGE_COUNT
};

static struct ct_sink *input; /* packs events for the output */
static struct ct_history *history;

/* An async sink with the stage, then the spy, and then .ctrace files unless `file` is NULL. */
static struct ct_async_sink *new_output(enum stage stage, struct ct_file *file)
{
    static const struct ct_sink_calls calls = {.start = spy_start,
                                               .write = spy_write,
                                               .flush = spy_flush,
                                               .stop = spy_stop,
                                               .close = spy_close};
    static const struct ct_file never_full;
    static struct ct_flight_recorder recorder;
    const struct ct_flight_recorder_options flight = {.size = 64 * CT_KIB, .after = CT_MS};
    const struct ct_async_sink_options options = {
        .name = "the output",
        .bytes = CT_MIB,
        .on_failure = stage == FLIGHT_RECORDER ? CT_FAILURE_CONTINUES : CT_FAILURE_STOPS};
    struct ct_sink *sink = &spy.sink;
    struct ct_async_sink *output;
    struct ct_error error;

    spy = (__typeof__(spy)){.sink.calls = &calls, .next = file ? ct_ctrace_sink(file) : NULL};
    messages[0] = '\0';
    ct_message_redirect(keep_message, NULL);
    if (stage == ROTATION)
        sink = ct_rotation(sink, file ? file : &never_full, 2 * CT_KIB);
    cr_assert_eq(ct_async_sink_new(&output, sink, &options, &error), 0, "%s", error.text);
    history = stage == FLIGHT_RECORDER ? ct_history_new(0, flight.size, NULL) : NULL;
    ct_flight_recorder_init(&recorder, output, history, &flight, false);
    input = ct_packer_new(history ? &recorder.input : ct_async_sink_input(output), history, CT_KIB);
    return output;
}

static void close_output(struct ct_async_sink *output)
{
    cr_assert(ct_async_sink_close(output));
    ct_sink_close(input);
    ct_history_free(history);
}

/* Waits until the output's thread has emptied the queue, and returns the sink's failure. */
static int wait_for(struct ct_async_sink *output)
{
    struct ct_error error;

    return ct_async_sink_wait(output, CT_NEVER, &error);
}

static void write_event(struct ct_event event)
{
    ct_sink_write(input, &event, 1, NULL);
    ct_sink_flush(input, NULL);
}

/* A window with one track and a snapshot, so that a flight recorder starts its sink too. */
static void start_window(void)
{
    const struct ct_track info = {.tid = 1};

    ct_sink_start(input, &(struct ct_window){.time = 1}, NULL);
    write_event(ct_event_with(CT_TRACK, 0, 2, &info, sizeof info));
    write_event(ct_event_with(CT_SNAPSHOT, 0, 3, "why", 3));
}

static int stop_window(struct ct_async_sink *output)
{
    ct_sink_stop(input, 4, NULL);
    return wait_for(output);
}

Test(async_sink, running_out_of_memory_with_an_empty_queue_stops_the_sink)
{
    struct ct_async_sink *output = new_output(NO_STAGE, NULL);

    start_window();
    cr_assert_eq(wait_for(output), 0);
    allow_allocations(0);
    write_event(ct_event_at(CT_FRAME, 0, 3));
    allow_allocations(UNLIMITED);
    cr_assert_eq(stop_window(output), 0);
    cr_assert(spy.starts == 1 && spy.stops == 1, "%u stops", spy.stops);
    ct_assert_text(messages, "the output had no room, and lost the rest of this trace\n");

    start_window();
    cr_assert_eq(stop_window(output), 0);
    cr_assert(spy.starts == 2 && spy.stops == 2);
    close_output(output);
}

static void assert_files_are_whole(const char *pattern, size_t expected)
{
    size_t count;
    const char *const *paths = ct_test_glob(pattern, &count);

    cr_assert_eq(count, expected);
    for (size_t i = 0; i < count; i++) {
        const struct ct_recording *read = ct_recording_of_file(paths[i]);

        ct_assert_text(read->damage, "");
        cr_assert_eq(read->count, 1);
    }
}

/* Writes the window with only so many allocations allowed. Returns whether they were enough. */
static bool write_with_allocations(const struct ct_recorded_window *recorded, enum stage stage,
                                   int64_t allowed)
{
    const char *name = ct_test_format("%d-%ld", stage, (long)allowed);
    struct ct_error error;
    struct ct_file *file;

    cr_assert_eq(ct_file_new(&file, ct_test_path(ct_test_format("%s.ctrace", name)), &error), 0);

    struct ct_async_sink *output = new_output(stage, file);

    allow_allocations(allowed);
    ct_sink_start(input, &recorded->window, NULL);
    for (size_t at = 0; at < recorded->count; at += 100) {
        wait_for(output); /* each write then finds the queue empty, and the run is repeatable */
        ct_sink_write(input, recorded->events + at, CT_MIN(100, recorded->count - at), NULL);
        ct_sink_flush(input, NULL);
    }
    ct_sink_stop(input, recorded->stop_time, NULL);
    wait_for(output);

    bool enough = allow_allocations(UNLIMITED) >= 0;

    cr_assert(spy.starts == spy.stops && file->fd == -1, "%s: %u starts and %u stops", name,
              spy.starts, spy.stops);
    close_output(output);
    ct_file_free(file);
    assert_files_are_whole(ct_test_format("%s.*ctrace", name), spy.starts);
    return enough;
}

Test(async_sink, every_file_is_completed_whichever_allocation_fails)
{
    const struct ct_recorded_window *recorded = ct_generate_stream(1, 400);

    for (enum stage stage = NO_STAGE; stage < STAGE_COUNT; stage++) {
        int64_t allowed = 0;

        while (!write_with_allocations(recorded, stage, allowed))
            allowed++;
        cr_assert(allowed > 10 && spy.starts > 0);
    }
}

Test(async_sink, a_stop_that_fails_is_reported)
{
    for (enum stage stage = NO_STAGE; stage < STAGE_COUNT; stage++) {
        struct ct_async_sink *output = new_output(stage, NULL);

        spy.stop_errno = EDQUOT;
        start_window();

        /* To a flight recorder it is the loss of one file, and the output goes on. */
        cr_assert_eq(stop_window(output), stage == FLIGHT_RECORDER ? 0 : -EDQUOT);
        close_output(output);
        cr_assert_eq(ct_test_count(messages, "the stop failed"), 1, "%s", messages);
    }
}

Test(async_sink, closing_inside_a_window_stops_the_sink_and_reports_its_failure)
{
    for (enum stage stage = NO_STAGE; stage < STAGE_COUNT; stage++) {
        struct ct_async_sink *output = new_output(stage, NULL);

        spy.stop_errno = EDQUOT;
        start_window();
        close_output(output);
        cr_assert_eq(spy.stops, 1);
        cr_assert_eq(ct_test_count(messages, "the stop failed"), 1, "%s", messages);
    }
}

static void fail_write_and_stop(enum stage stage, int write_errno, int stop_errno)
{
    struct ct_async_sink *output = new_output(stage, NULL);

    spy.write_errno = write_errno;
    spy.stop_errno = stop_errno;
    start_window();
    cr_assert_eq(stop_window(output), stage == FLIGHT_RECORDER ? 0 : -write_errno);
    close_output(output);
    cr_assert(spy.starts == 1 && spy.stops == 1);
    cr_assert_eq(ct_test_count(messages, "the write failed"), 1, "%s", messages);
}

Test(async_sink, a_stop_after_a_failed_write_is_reported_if_it_fails_for_another_cause)
{
    for (enum stage stage = NO_STAGE; stage < STAGE_COUNT; stage++) {
        fail_write_and_stop(stage, ENOMEM, EDQUOT);
        cr_assert_eq(ct_test_count(messages, "the stop failed"), 1, "%s", messages);
        fail_write_and_stop(stage, ENOSPC, ENOSPC);
        cr_assert_eq(ct_test_count(messages, "the stop failed"), 0, "%s", messages);
    }
}
