/*
 * Reading a trace with Perfetto's own trace processor:
 *
 *     const char *const *rows = ct_perfetto_query("trace.json",
 *         CT_LIST("select name, depth from slice order by ts", "select count(*) from flow"));
 *     ct_assert_text(rows[0], "tick|0\nsense|1\n");
 *     ct_assert_text(rows[1], "2\n");
 *
 * A call takes a second or two to start, so put all of a test's queries into one.
 */
#pragma once

#include "support/text.h"

/*
 * Returns the rows of each query: a line for each row, `|` between the cells, NULL as "NULL".
 * Fails the test if the trace does not load, if the `stats` table counts an error, or if a slice is
 * left open. `trace` is a path, or a name in ct_test_dir(). `queries` may be NULL.
 */
const char *const *ct_perfetto_query(const char *trace, const char *const *queries);

/* The same for a trace that is meant to be imperfect: it only has to load. */
const char *const *ct_perfetto_query_unchecked(const char *trace, const char *const *queries);

/*
 * The checks of ct_perfetto_query(), which give no rows for a valid trace. The stats that are left
 * out describe the trace processor's own work, and not the trace.
 */
#define CT_PERFETTO_COMPLAINTS                                                                     \
    "select name, value from stats where value > 0 and name not like '%duration%' "                \
    "and name != 'clock_sync_cache_miss'"
#define CT_PERFETTO_OPEN_SLICES "select name, ts from slice where dur < 0"
