/* Runs a user's SQL, and prints the rows to stdout. */
#pragma once

#include <sqlite3.h>

#include "table/table.h"

/* Runs each statement in turn, up to the first that fails. */
int ct_query_run(sqlite3 *database, const char *sql, enum ct_style style, struct ct_error *error);

/* Fails if the first statement is invalid. Runs nothing. */
int ct_query_check(sqlite3 *database, const char *sql, struct ct_error *error);
