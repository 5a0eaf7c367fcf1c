#include "sql/database.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/histogram.h"
#include "base/alloc.h"

struct percentile_state {
    long double *values; /* wide enough for integers and reals alike */
    size_t count, capacity;
    double percent;
    bool any_real;
};

struct stddev_state {
    double count, mean;
    double squares; /* the sum of the squared deviations from the mean */
};

/* False for NULL, which is skipped as in SQL's own aggregates; and for text, which is an error. */
static bool is_a_number(sqlite3_context *context, sqlite3_value *value)
{
    int type = sqlite3_value_numeric_type(value);

    if (type == SQLITE_TEXT || type == SQLITE_BLOB)
        sqlite3_result_error(context, "percentile(), median() and stddev() take numbers", -1);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

/* With one argument, this is median(). */
static void percentile_step(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    struct percentile_state *state = sqlite3_aggregate_context(context, sizeof *state);
    double percent = count == 1                           ? 50
                     : is_a_number(context, arguments[1]) ? sqlite3_value_double(arguments[1])
                                                          : -1;

    if (!state || !CT_RESERVE(state->values, state->capacity, state->count + 1)) {
        sqlite3_result_error_nomem(context);
    } else if (percent < 0 || percent > 100 || (state->count && percent != state->percent)) {
        sqlite3_result_error(context, "percentile(X, P) takes one P, from 0 to 100", -1);
    } else if (is_a_number(context, arguments[0])) {
        bool real = sqlite3_value_type(arguments[0]) == SQLITE_FLOAT;

        state->percent = percent;
        state->any_real |= real;
        state->values[state->count++] = real ? (long double)sqlite3_value_double(arguments[0])
                                             : (long double)sqlite3_value_int64(arguments[0]);
    }
}

static int by_value(const void *left, const void *right)
{
    long double a = *(const long double *)left, b = *(const long double *)right;

    return (a > b) - (a < b);
}

static void percentile_final(sqlite3_context *context)
{
    struct percentile_state *state = sqlite3_aggregate_context(context, 0);

    if (state && state->count) {
        qsort(state->values, state->count, sizeof *state->values, by_value);

        long double value = state->values[ct_nearest_rank(state->count, state->percent) - 1];

        if (state->any_real)
            sqlite3_result_double(context, (double)value);
        else
            sqlite3_result_int64(context, (sqlite3_int64)value);
    }
    if (state)
        ct_free(state->values);
}

/* Welford's method, which stays precise where the values are large and close together. */
static void stddev_step(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    struct stddev_state *state = sqlite3_aggregate_context(context, sizeof *state);

    (void)count;
    if (!state) {
        sqlite3_result_error_nomem(context);
    } else if (is_a_number(context, arguments[0])) {
        double value = sqlite3_value_double(arguments[0]);
        double before = value - state->mean;

        state->mean += before / ++state->count;
        state->squares += before * (value - state->mean);
    }
}

static void stddev_final(sqlite3_context *context)
{
    const struct stddev_state *state = sqlite3_aggregate_context(context, 0);

    if (state && state->count > 0)
        sqlite3_result_double(context, sqrt(state->squares / state->count));
}

static bool add_aggregate(sqlite3 *database, const char *name, int arguments,
                          void (*step)(sqlite3_context *, int, sqlite3_value **),
                          void (*final)(sqlite3_context *))
{
    return sqlite3_create_function(database, name, arguments,
                                   SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS, NULL,
                                   NULL, step, final) == SQLITE_OK;
}

int ct_sqlite_open(sqlite3 **database, const char *path, int flags)
{
    /* The "./" stops SQLite from interpreting names such as ":memory:" and "file:x?mode=rwc". */
    char *name = sqlite3_mprintf("%s%s", path && *path != '/' ? "./" : "", path ? path : "");
    int result =
        name ? sqlite3_open_v2(name, database, flags | SQLITE_OPEN_NOMUTEX, NULL) : SQLITE_NOMEM;

    sqlite3_free(name);
    if (result != SQLITE_OK)
        return result;
    /* The file is not trusted, so its views and triggers may call no function with side effects. */
    sqlite3_db_config(*database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    bool added = add_aggregate(*database, "percentile", 2, percentile_step, percentile_final) &&
                 add_aggregate(*database, "median", 1, percentile_step, percentile_final) &&
                 add_aggregate(*database, "stddev", 1, stddev_step, stddev_final);
    return added ? SQLITE_OK : sqlite3_errcode(*database);
}
