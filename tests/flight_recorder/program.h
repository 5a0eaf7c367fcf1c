/* Running tests/programs/flight, and reading the .ctrace files that it leaves. */
#pragma once

#include "support/streams/recording.h"
#include "support/test.h"

/*
 * Starts the program. `settings` and `steps` are lists separated by spaces. Settings are written
 * without CACTUS_TRACE_, and the output is t.ctrace unless they name another.
 */
struct ct_child *ct_flight_program(const char *settings, const char *steps);

/* The file's only window. Fails the test if the file is damaged, or has more. */
const struct ct_recorded_window *ct_whole_file(const char *name);

/* The reason of its last snapshot, or "". */
const char *ct_snapshot_reason(const struct ct_recorded_window *recorded);

/* The names in the test's directory that start with "t.", with spaces between. */
const char *ct_trace_files(void);
