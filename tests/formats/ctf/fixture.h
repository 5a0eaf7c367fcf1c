/* Writing CTF traces, and reading them back with Babeltrace. */
#pragma once

#include "formats/ctf/ctf.h"
#include "support/test.h"

#define COMMAND ct_test_built("bin/cactus-trace")

/* A sink for a directory in that of the test. */
struct ct_sink *sink_for(const char *name);

/*
 * The events of `traces`, a line for each, in the form `TIME span_end PID/TID "THREAD" name = "a"`.
 * Whatever Babeltrace says of lost or damaged data fails the test.
 */
const char *events_of(const char *traces);

/* Runs a program of tests/programs, with `settings` such as "OUTPUT=ctf:a KEEP=2". */
struct ct_child *run_program(const char *settings, const char *program, const char *arguments);

/* How many of the events have that name. */
size_t count_of(const char *events, const char *name);
