/* A sink that checks each event against the rules of a stream, and keeps it for check_trace(). */
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "proof/stress/stress.h"
#include "stream/kinds.h"
#include "support/streams/checker.h"

static struct ct_stream_checker rules;
static struct ct_event *kept;
static size_t kept_count, kept_capacity;
static pthread_mutex_t stall_lock = PTHREAD_MUTEX_INITIALIZER; /* held by the main thread */

static int require_valid(const char *broken_rule, const char *where)
{
    if (broken_rule)
        fail_check("invalid stream at \"%s\": %s, after %zu events", where, broken_rule,
                   kept_count);
    return 0;
}

static void keep(struct ct_event event)
{
    if (!CT_RESERVE(kept, kept_capacity, kept_count + 1) ||
        (event.length && !(event.value.text = ct_copy(event.value.text, event.length))))
        fail_to_run("out of memory");
    kept[kept_count++] = event;
}

static int start_window(struct ct_sink *sink, const struct ct_window *window,
                        struct ct_error *error)
{
    (void)sink, (void)error;
    return require_valid(ct_stream_check_start(&rules, window), "start");
}

static int write_events(struct ct_sink *sink, const struct ct_event *events, size_t count,
                        struct ct_error *error)
{
    (void)sink, (void)error;
    pthread_mutex_lock(&stall_lock);
    pthread_mutex_unlock(&stall_lock);
    for (const struct ct_event *event = events; event < events + count; event++) {
        require_valid(ct_stream_check_event(&rules, event),
                      ct_kind_is_known(event->kind) ? ct_kinds[event->kind].name : "unknown kind");
        keep(*event);
    }
    return 0;
}

static int flush_nothing(struct ct_sink *sink, struct ct_error *error)
{
    (void)sink, (void)error;
    return 0;
}

static int stop_window(struct ct_sink *sink, uint64_t time, struct ct_error *error)
{
    (void)sink, (void)error;
    return require_valid(ct_stream_check_stop(&rules, time), "stop");
}

static void close_nothing(struct ct_sink *sink)
{
    (void)sink;
}

struct ct_sink *memory_sink_new(void)
{
    static const struct ct_sink_calls calls = {
        .start = start_window,
        .write = write_events,
        .flush = flush_nothing,
        .stop = stop_window,
        .close = close_nothing,
    };
    static struct ct_sink sink = {&calls};

    return &sink;
}

void memory_sink_stall(bool stalled)
{
    static bool is_stalled;

    if (stalled != is_stalled)
        (stalled ? pthread_mutex_lock : pthread_mutex_unlock)(&stall_lock);
    is_stalled = stalled;
}

const struct ct_event *memory_sink_events(size_t *count)
{
    *count = kept_count;
    return kept;
}

void memory_sink_free(void)
{
    while (kept_count)
        if (kept[--kept_count].length)
            ct_free((void *)kept[kept_count].value.text);
}
