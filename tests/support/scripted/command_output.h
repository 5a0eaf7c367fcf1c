/* Runs cactus-trace, and asserts on what it printed. */
#pragma once

#include <stdlib.h>

#include "support/test.h"

/* Runs the command with these arguments. */
#define ct_command(...) ct_run(.argv = CT_LIST(ct_test_built("bin/cactus-trace"), __VA_ARGS__))

/* The same for a run that must succeed: its stdout, as text or parsed. */
#define ct_command_output(...) ct_output_of(ct_command(__VA_ARGS__))
#define ct_json_output(...) ct_test_json(ct_command_output(__VA_ARGS__, "--json"))
const char *ct_output_of(const struct ct_child *child);

/* The rows of a query on a trace, as CSV with no heading. */
const char *ct_query(const char *trace, const char *sql);

/* Asserts the exit status, and that stderr contains `message`. */
void ct_assert_failure(const struct ct_child *child, int status, const char *message);

/* The object with this "name" in the list `table`. Fails the test unless there is exactly one. */
const json_t *ct_row(const json_t *tables, const char *table, const char *name);

/* Fails the test unless the row has an integer under `key`. */
int64_t ct_integer(const json_t *row, const char *key);

#define ct_assert_figure(row, key, expected)                                                       \
    cr_assert_eq(ct_integer(row, key), (int64_t)(expected), "%s is %lld, not %lld", key,           \
                 (long long)ct_integer(row, key), (long long)(expected))

/* Within 0.1%. */
#define ct_assert_near(row, key, expected)                                                         \
    cr_assert_leq(llabs(ct_integer(row, key) - (int64_t)(expected)) * 1000, (int64_t)(expected),   \
                  "%s is %lld, not about %lld", key, (long long)ct_integer(row, key),              \
                  (long long)(expected))
