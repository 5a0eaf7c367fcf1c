/* Opening a database, with the functions that the command adds to SQL. */
#ifndef CT_SQL_DATABASE_H
#define CT_SQL_DATABASE_H

#include <sqlite3.h>

/*
 * Like sqlite3_open_v2(), but `path` is only ever a file's name; or NULL, for a temporary database
 * that spills to disk as it grows. It has percentile(X, P), median(X) and stddev(X).
 */
int ct_sqlite_open(sqlite3 **database, const char *path, int flags);

#endif
