/* What the tests of incomplete traces share. */
#pragma once

#include "base/time.h"
#include "support/command/traces.h"
#include "support/scripted/command_output.h"

/* Runs tests/programs/long_spans after that line of shell, with this CACTUS_TRACE_OUTPUT. */
void record_steps(const char *shell, const char *output);

/* The cause of each gap, on a line of its own. */
const char *causes_of_gaps(const char *trace);

/*
 * The trace keeps `rule`, and yet `check` must fail. It has one gap with that cause, and a rule
 * that allows one makes it pass.
 */
void assert_incomplete(const char *trace, const char *rule, const char *cause);
