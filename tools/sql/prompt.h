/* Reads SQL from stdin and runs it: at an interactive prompt, or from a script. */
#pragma once

#include <sqlite3.h>

#include "table/cell.h"

/* Runs until the end of stdin, or ".quit". Returns the exit status. */
int ct_query_prompt(sqlite3 *database, enum ct_style style);
