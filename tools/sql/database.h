/* Opens a database, and adds the aggregates percentile(X, P), median(X) and stddev(X) to it. */
#pragma once

#include <sqlite3.h>

/*
 * Like sqlite3_open_v2(), except that `path` is always taken as a file name. NULL gives a temporary
 * database, which spills to disk as it grows.
 */
int ct_sqlite_open(sqlite3 **database, const char *path, int flags);
