/* Runs tests/programs/host_doomed with a black box in a directory of the test's own. */
#pragma once

#include "runtime/fixture.h"
#include "support/live/fixture.h"
#include "support/streams/recording.h"

/* For a suite's .init. Sets CACTUS_TRACE_BLACK_BOX, which `recover` goes by too. */
void black_box_set_up(void);

/* Starts the scenario "last-words". `env` may be NULL. */
struct ct_child *start_doomed(const char *how, const char *const *env);

/* Runs it, and checks that SIGKILL ended it. */
struct ct_child *run_until_killed(const char *how, const char *const *env);

/* The paths of the boxes in the directory, followed by NULL. `count` may be NULL. */
const char *const *boxes(size_t *count);
size_t box_count(void);

/* Checks that the trace has all that the scenario recorded, and that its crash has that cause. */
void assert_has_last_words(const char *trace, const char *cause);
