/* Recording with a private session daemon, and reading back with Babeltrace. */
#ifndef CT_TESTS_FORMATS_LTTNG_FIXTURE_H
#define CT_TESTS_FORMATS_LTTNG_FIXTURE_H

#include "support/test.h"

/*
 * Runs lines of sh in the test's directory, behind a script of tests/support/lttng and its
 * arguments. $PROGRAMS is the directory of the test programs, and their output is LTTng.
 * Skips the test where there can be no private daemon, and fails it unless the lines succeed.
 */
struct ct_child *run_in_sandbox(const char *script, const char *lines);

/* Lines that run lttng_host in the background from one to the other; its id is in the file pid. */
#define LOOP_STARTS(mode)                                                                          \
    "mkfifo in out; \"$PROGRAMS\"/lttng_host " mode " <in >out & exec 3>in; head -n 1 out >pid\n"
#define LOOP_ENDS "exec 3>&-; wait $!\n"

/* The events below `directory`, a line for each: `span_end time = 1, tid = 2, name = "tick"`. */
const char *read_events(const char *directory);

/* Those that `lines` make in a session of their own. */
const char *record(const char *lines);

#endif
