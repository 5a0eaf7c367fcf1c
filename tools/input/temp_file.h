/* Unlinked temporary files in TMPDIR, or else /tmp, for what does not fit in memory. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"

/* Open for reading and writing; or NULL, with errno. */
FILE *ct_temp_file_open(void);

/* CT_FAIL_ERRNO() for such a file. `verb` is "create", "write" or "read". */
int ct_temp_file_fail(const char *verb, struct ct_error *error);

/* For a file that needs a name. False, with errno, on failure. */
bool ct_temp_directory_make(char path[PATH_MAX]);
