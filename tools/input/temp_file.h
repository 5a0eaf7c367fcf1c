/* Unlinked temporary files in TMPDIR, or else /tmp, for what does not fit in memory. */
#pragma once

#include <stdio.h>

#include "base/error.h"

/* Open for reading and writing; or NULL, with errno. */
FILE *ct_temp_file_open(void);

/* CT_FAIL_ERRNO() for such a file. `verb` is "create", "write" or "read". */
int ct_temp_file_fail(const char *verb, struct ct_error *error);
