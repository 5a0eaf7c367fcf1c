/* A sink that writes a trace into the SQLite tables of writer.c. It takes only one window. */
#pragma once

#include <sqlite3.h>

#include "stream/sink.h"

/*
 * Fills the empty file at `path`. NULL if memory is short. SQLite ignores a failure of close(), so
 * the caller must keep a descriptor of its own on the file, and check the close of that.
 */
struct ct_sink *ct_sqlite_sink(const char *path);

/* Fills an empty database, which stays the caller's. The tables exist once this returns. */
struct ct_sink *ct_sqlite_sink_into(sqlite3 *database);
