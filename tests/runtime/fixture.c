#include "runtime/fixture.h"

#include <math.h>
#include <stdlib.h>

const char *host(const char *name)
{
    return ct_test_built(ct_test_format("tests/programs/host_%s", name));
}

struct ct_child *succeed(struct ct_child *child)
{
    if (ct_child_wait(child)->status == 77)
        cr_skip_test("%s", child->out);
    ct_assert_status(child, 0);
    return child;
}

const char *const *unshared(const char *flags, const char *script, const char *const *argv)
{
    const char *unshare = ct_test_format("exec unshare --map-root-user --mount %s", flags);
    const char **words = ct_test_keep(calloc(16, sizeof *words));
    size_t count = 0;

    if (ct_run(.argv = CT_LIST("sh", "-c", ct_test_format("%s true", unshare)))->status != 0)
        cr_skip_test("this kernel does not allow the namespaces that the test needs");
    words[count++] = "sh";
    words[count++] = "-c";
    words[count++] = ct_test_format("%s sh -ec '%s; exec \"$@\"' sh \"$@\"", unshare, script);
    words[count++] = "sh";
    while (*argv && count < 15)
        words[count++] = *argv++;
    return words;
}

long long reported(const struct ct_child *child, const char *name)
{
    const char *key = ct_test_format("\n%s=", name);
    const char *last = NULL;

    for (const char *at = ct_test_format("\n%s", child->out); (at = strstr(at, key)); at++)
        last = at;
    cr_assert(last, "no %s in:\n%.2000s", name, child->out);
    return last ? strtoll(last + strlen(key), NULL, 10) : 0;
}

long long ns_of(const json_t *event, const char *field)
{
    return llroundl(json_number_value(json_object_get(event, field)) * 1000.0L);
}

struct span {
    long long tid, begin, end;
};

static int by_thread_and_time(const void *left, const void *right)
{
    const struct span *a = left, *b = right;

    if (a->tid != b->tid)
        return a->tid < b->tid ? -1 : 1;
    return (a->begin > b->begin) - (a->begin < b->begin);
}

static json_t *check_nesting(json_t *trace)
{
    struct span *spans = ct_test_keep(calloc(json_array_size(trace) + 1, sizeof *spans));
    size_t count = 0, depth = 0;

    for (size_t i = 0; i < json_array_size(trace); i++) {
        const json_t *event = json_array_get(trace, i);

        if (strcmp(ct_test_json_text(event, "ph"), "X") == 0)
            spans[count++] =
                (struct span){json_integer_value(json_object_get(event, "tid")), ns_of(event, "ts"),
                              ns_of(event, "ts") + ns_of(event, "dur")};
    }
    qsort(spans, count, sizeof *spans, by_thread_and_time);

    /* The front of the array serves as the stack of open spans. */
    for (size_t i = 0; i < count; i++) {
        struct span span = spans[i];

        while (depth && (spans[depth - 1].tid != span.tid || spans[depth - 1].end <= span.begin))
            depth--;
        if (span.end < span.begin || (depth && spans[depth - 1].end < span.end))
            cr_assert_fail("the span at %lld on thread %lld does not nest", span.begin, span.tid);
        spans[depth++] = span;
    }
    return trace;
}

json_t *load_trace(const char *path)
{
    return check_nesting(ct_test_json_file(path));
}

json_t *load_open_trace(const char *path)
{
    return check_nesting(ct_test_json(ct_test_format("%s]", ct_test_read(path, NULL))));
}

json_t *load_traces(const char *pattern)
{
    json_t *all = ct_test_json("[]");

    for (const char *const *path = ct_test_glob(pattern, NULL); *path; path++)
        json_array_extend(all, load_trace(*path));
    return all;
}

json_t *events_named(const json_t *trace, const char *name)
{
    json_t *found = ct_test_json("[]");

    for (size_t i = 0; i < json_array_size(trace); i++)
        if (strcmp(ct_test_json_text(json_array_get(trace, i), "name"), name) == 0)
            json_array_append(found, json_array_get(trace, i));
    return found;
}

long long count_named(const json_t *trace, const char *name)
{
    return (long long)json_array_size(events_named(trace, name));
}

json_t *argument_of(const json_t *event, const char *name)
{
    return json_object_get(json_object_get(event, "args"), name);
}

long long dropped_spans(const json_t *trace)
{
    const json_t *marks = events_named(trace, "cactus_trace.dropped");
    long long sum = 0;

    for (size_t i = 0; i < json_array_size(marks); i++)
        sum += json_integer_value(argument_of(json_array_get(marks, i), "spans"));
    return sum;
}
