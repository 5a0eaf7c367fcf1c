/* Recording with a private session daemon, and reading back with Babeltrace. */
#pragma once

#include "support/test.h"

/*
 * Runs `lines` with sh in the test's directory, under `script`: one of tests/support/lttng, with
 * its arguments. $PROGRAMS is the directory of the test programs, and their output is LTTng. Skips
 * the test if there can be no private daemon, and fails it unless the lines succeed.
 */
struct ct_child *run_in_sandbox(const char *script, const char *lines);

/* Shell lines that start lttng_host in the background, and stop it. The file pid has its id. */
#define LOOP_STARTS(mode)                                                                          \
    "mkfifo in out; \"$PROGRAMS\"/lttng_host " mode " <in >out & exec 3>in; head -n 1 out >pid\n"
#define LOOP_ENDS "exec 3>&-; wait $!\n"

/* The events below `directory`, a line for each: `span_end time = 1, tid = 2, name = "tick"`. */
const char *read_events(const char *directory);

/* Runs `lines` in a session of their own, and returns its events in that form. */
const char *record(const char *lines);
