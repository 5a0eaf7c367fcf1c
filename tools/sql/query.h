/* Running a user's SQL, and printing what it gives to stdout. */
#ifndef CT_SQL_QUERY_H
#define CT_SQL_QUERY_H

#include <sqlite3.h>

#include "table/table.h"

/* Runs each statement in turn, up to the first that fails. */
int ct_query_run(sqlite3 *database, const char *sql, enum ct_style style, struct ct_error *error);

/* Whether the first statement is valid. Nothing is run. */
int ct_query_check(sqlite3 *database, const char *sql, struct ct_error *error);

/* Takes statements from stdin until its end. Returns the exit status. */
int ct_query_prompt(sqlite3 *database, enum ct_style style);

#endif
