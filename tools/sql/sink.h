/* A trace as a SQLite database; see schema.h. Each sink takes one window. */
#ifndef CT_SQL_SINK_H
#define CT_SQL_SINK_H

#include <sqlite3.h>

#include "stream/sink.h"

/* Fills the empty file at `path`. NULL if memory is short. */
struct ct_sink *ct_sqlite_sink(const char *path);

/* Fills an empty database, which stays the caller's. Its tables are there at once. */
struct ct_sink *ct_sqlite_sink_into(sqlite3 *database);

#endif
