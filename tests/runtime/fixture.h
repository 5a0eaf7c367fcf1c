/* Running the host_* programs, and reading what they leave. */
#pragma once

#include "base/sanitizer.h"
#include "support/test.h"

#define TO_FILE "CACTUS_TRACE_OUTPUT=trace.json"
#define SMALL "CACTUS_TRACE_RING=256K", "CACTUS_TRACE_POOL=2", "CACTUS_TRACE_BUFFER=512K"

/* The path of tests/programs/host_NAME. NAME-static is linked with the static library. */
const char *host(const char *name);

/* Waits for the end. Skips the test if the program says to, and fails it on any other failure. */
struct ct_child *succeed(struct ct_child *child);
#define run_host(...) succeed(ct_spawn(__VA_ARGS__))

/*
 * A command that runs `script` and then `argv` in new namespaces: for users, mounts, and those
 * that the `flags` of unshare add. Skips the test where they are not allowed.
 */
const char *const *unshared(const char *flags, const char *script, const char *const *argv);

/* The number that the program reported last under this name. */
long long reported(const struct ct_child *child, const char *name);

/* Loads a Chrome trace, and checks that the spans of each thread nest. */
json_t *load_trace(const char *path);

/* The same for one that its program had no chance to close. */
json_t *load_open_trace(const char *path);

/* The events of all the files that match. */
json_t *load_traces(const char *pattern);

json_t *events_named(const json_t *trace, const char *name);
long long count_named(const json_t *trace, const char *name);
long long dropped_spans(const json_t *trace);
json_t *argument_of(const json_t *event, const char *name);

/* A field in microseconds, such as "ts", as nanoseconds. */
long long ns_of(const json_t *event, const char *field);

#define assert_count(trace, name, expected)                                                        \
    cr_assert_eq(count_named(trace, name), expected, "%lld of \"%s\", not %lld",                   \
                 count_named(trace, name), name, (long long)(expected))
