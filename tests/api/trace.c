#include "trace.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_mutex_t messages_lock = PTHREAD_MUTEX_INITIALIZER;
static char messages[65536];

static void keep_message(const char *message, void *unused)
{
    (void)unused;
    pthread_mutex_lock(&messages_lock);
    snprintf(messages + strlen(messages), sizeof messages - strlen(messages), "%s\n", message);
    pthread_mutex_unlock(&messages_lock);
}

void ct_trace_keep_messages(void)
{
    cactus_trace_set_message_handler(keep_message, NULL);
}

const char *ct_trace_messages(void)
{
    pthread_mutex_lock(&messages_lock);
    const char *copy = ct_test_format("%s", messages);
    pthread_mutex_unlock(&messages_lock);
    return copy;
}

void ct_trace_begin_with(struct cactus_trace_options options)
{
    options.size = sizeof options;
    options.output = options.output ? options.output : ct_test_path("trace.json");
    options.pool = options.pool ? options.pool : "1";
    ct_trace_keep_messages();
    cr_assert_eq(cactus_trace_init(&options), 0, "%s", cactus_trace_error());
    cr_assert_eq(cactus_trace_thread_register("main", 0), 0, "%s", cactus_trace_error());
}

json_t *ct_trace_end(void)
{
    cactus_trace_shutdown();
    return ct_test_json_file("trace.json");
}

static bool has(const json_t *event, const char *key, const char *text)
{
    return !text || strcmp(ct_test_json_text(event, key), text) == 0;
}

json_t *ct_trace_select(json_t *trace, const char *phase, const char *name)
{
    json_t *chosen = ct_test_json("[]");

    for (size_t i = 0; i < json_array_size(trace); i++) {
        json_t *event = json_array_get(trace, i);

        if (has(event, "ph", phase) && has(event, "name", name))
            json_array_append(chosen, event);
    }
    return chosen;
}

json_t *ct_trace_only(json_t *trace, const char *name)
{
    json_t *chosen = ct_trace_select(trace, NULL, name);

    cr_assert_eq(json_array_size(chosen), 1, "%zu events are called %s", json_array_size(chosen),
                 name);
    return json_array_get(chosen, 0);
}

json_t *ct_trace_arg(const json_t *event, const char *key)
{
    return json_object_get(json_object_get(event, "args"), key);
}

int64_t ct_trace_ns(const json_t *event, const char *key)
{
    return llround(json_number_value(json_object_get(event, key)) * 1000);
}

static int by_start(const void *a, const void *b)
{
    int64_t difference =
        ct_trace_ns(*(json_t *const *)a, "ts") - ct_trace_ns(*(json_t *const *)b, "ts");

    return (difference > 0) - (difference < 0);
}

static json_t *tid_of(json_t *trace, const char *thread)
{
    json_t *names = ct_trace_select(trace, "M", "thread_name");

    for (size_t i = 0; i < json_array_size(names); i++)
        if (has(json_object_get(json_array_get(names, i), "args"), "name", thread))
            return json_object_get(json_array_get(names, i), "tid");
    cr_assert_fail("no thread is called %s", thread);
    return NULL;
}

static int64_t end_of(const json_t *event)
{
    return ct_trace_ns(event, "ts") + ct_trace_ns(event, "dur");
}

static void write_outline(FILE *out, json_t **events, size_t count)
{
    int64_t *ends = ct_test_keep(calloc(count + 1, sizeof *ends));
    size_t depth = 0;

    for (size_t i = 0; i < count; i++) {
        int64_t next = i + 1 < count ? ct_trace_ns(events[i + 1], "ts") : INT64_MAX;

        cr_assert(!depth || end_of(events[i]) <= ends[depth - 1], "a span outlasts its parent");
        fprintf(out, "%s%s", ct_test_json_text(events[i], "name"),
                ct_trace_arg(events[i], "cut") ? "!" : "");
        if (next < end_of(events[i])) {
            ends[depth++] = end_of(events[i]);
            fputc('(', out);
            continue;
        }
        for (; depth && next >= ends[depth - 1]; depth--)
            fputc(')', out);
        fputs(i + 1 < count ? " " : "", out);
    }
}

const char *ct_trace_outline(json_t *trace, const char *thread)
{
    json_t **events = ct_test_keep(calloc(json_array_size(trace), sizeof(json_t *)));
    json_t *tid = tid_of(trace, thread);
    size_t count = 0;
    size_t size;
    char *text;

    for (size_t i = 0; i < json_array_size(trace); i++) {
        json_t *event = json_array_get(trace, i);

        if (json_equal(json_object_get(event, "tid"), tid) &&
            (has(event, "ph", "X") || has(event, "ph", "i")))
            events[count++] = event;
    }
    qsort(events, count, sizeof(json_t *), by_start);

    FILE *out = open_memstream(&text, &size);

    write_outline(out, events, count);
    fclose(out);
    return ct_test_keep(text);
}

const char *ct_trace_ranges(json_t *trace)
{
    const json_t *begins = ct_trace_select(trace, "b", NULL),
                 *ends = ct_trace_select(trace, "e", NULL);
    const char *names = "";

    for (size_t i = 0; i < json_array_size(ends); i++) {
        const json_t *end = json_array_get(ends, i);
        const bool is_cut =
            ct_trace_arg(end, "cut") || ct_trace_arg(json_array_get(begins, i), "cut");

        names = ct_test_format("%s%s%s%s", names, i ? "," : "", ct_test_json_text(end, "name"),
                               is_cut ? "!" : "");
    }
    return names;
}

int64_t ct_trace_range_ns(json_t *trace, const char *phase, const char *name)
{
    return ct_trace_ns(ct_trace_only(ct_trace_select(trace, phase, name), name), "ts");
}

struct thread_call {
    const char *name;
    void (*function)(void);
    int register_result;
};

static void *register_and_call(void *argument)
{
    struct thread_call *call = argument;

    call->register_result = cactus_trace_thread_register(call->name, 0);
    call->function();
    return NULL;
}

void ct_on_thread(const char *name, void (*function)(void))
{
    struct thread_call call = {.name = name, .function = function};
    pthread_t thread;

    cr_assert_eq(pthread_create(&thread, NULL, register_and_call, &call), 0);
    cr_assert_eq(pthread_join(thread, NULL), 0);
    cr_assert_eq(call.register_result, 0);
}
