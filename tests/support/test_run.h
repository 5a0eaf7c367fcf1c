/* What both main() functions of the test binaries do around their tests. */
#pragma once

#define CT_RUN_TIMEOUT_S 180 /* of a test, unless one in its directory asks for more */

/* Gives the tests a clean environment and their directories, and removes those. */
void ct_test_run_begin(void);
void ct_test_run_end(void);

/*
 * Why the test cannot run here, or NULL. CT_TEST_SKIPS lists files, with colons between. Each of
 * their lines that starts with a tab is a pattern of suite/name, and the last other line the
 * reason.
 */
const char *ct_test_reason_to_skip(const char *suite, const char *name);

/* Adds the test's line to the results that run-all.sh adds up. `why` may be empty. */
void ct_test_write_result(const char *outcome, const char *suite, const char *name,
                          const char *why);
