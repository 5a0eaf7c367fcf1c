#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "proof/stress/stress.h"
#include "support/streams/rules.h"

static struct ct_rules rules;
static struct ct_event *tape;
static size_t length, capacity;
static pthread_mutex_t stall = PTHREAD_MUTEX_INITIALIZER;

static int obey(const char *broken)
{
    if (broken)
        fail_check("%s, at event %zu of kind %u", broken, length,
                   length ? tape[length - 1].kind : 0);
    return 0;
}

static void keep(struct ct_event event)
{
    if (!CT_RESERVE(tape, capacity, length + 1) ||
        (event.length && !(event.value.text = ct_copy(event.value.text, event.length))))
        fail_check("out of memory");
    tape[length++] = event;
}

static int start(struct ct_sink *sink, const struct ct_window *window, struct ct_error *error)
{
    (void)sink, (void)error;
    keep(ct_event_at(WINDOW_START, 0, window->time));
    return obey(ct_rules_start(&rules, window));
}

static int put(struct ct_sink *sink, const struct ct_event *events, size_t count,
               struct ct_error *error)
{
    (void)sink, (void)error;
    pthread_mutex_lock(&stall);
    pthread_mutex_unlock(&stall);
    for (size_t i = 0; i < count; i++) {
        keep(events[i]);
        obey(ct_rules_event(&rules, &events[i]));
    }
    return 0;
}

static int flush(struct ct_sink *sink, struct ct_error *error)
{
    (void)sink, (void)error;
    return 0;
}

static int stop(struct ct_sink *sink, uint64_t time, struct ct_error *error)
{
    (void)sink, (void)error;
    return obey(ct_rules_stop(&rules, time));
}

static void finish(struct ct_sink *sink)
{
    (void)sink;
}

struct ct_sink *memory_sink_new(void)
{
    static const struct ct_sink_calls calls = {start, put, flush, stop, NULL, finish};
    static struct ct_sink sink = {&calls};

    return &sink;
}

void memory_sink_stall(bool stalled)
{
    static bool is_stalled;

    if (stalled != is_stalled)
        (stalled ? pthread_mutex_lock : pthread_mutex_unlock)(&stall);
    is_stalled = stalled;
}

const struct ct_event *memory_sink_events(size_t *count)
{
    *count = length;
    return tape;
}

void memory_sink_free(void)
{
    while (length)
        if (tape[--length].length)
            ct_free((void *)tape[length].value.text);
}
