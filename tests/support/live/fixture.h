/* Traced processes and the command, in a control directory that is the test's alone. */
#ifndef CT_TESTS_SUPPORT_LIVE_FIXTURE_H
#define CT_TESTS_SUPPORT_LIVE_FIXTURE_H

#include <signal.h>

#include "support/test.h"

/* Every suite's .init. The directory is "control" in the test's own. */
void fleet_set_up(void);

/* tests/programs/member under that name: its path, and a process of it that has passed init. */
const char *member_called(const char *name);
struct ct_child *member_start(const char *name, const char *const *env);

/* Has it carry out an order, and waits for that. */
void member_do(struct ct_child *traced, const char *action);

const char *pid_of(const struct ct_child *child);

/* SIGSTOP, and a wait until it has taken effect. */
void freeze(struct ct_child *child);

#define COMMAND ct_test_built("bin/cactus-trace")
#define command_start(...) ct_spawn(.argv = CT_LIST(COMMAND, __VA_ARGS__))
#define command_run(...) ct_child_wait(command_start(__VA_ARGS__))

/* The stdout of a command that must succeed. */
#define command_ok(...) output_of(command_run(__VA_ARGS__))
const char *output_of(const struct ct_child *command);

void assert_fails(const struct ct_child *command, int status, const char *words);

/* Starts a capture, and waits until it has looked for processes. */
#define capture_start(...) once_recording(command_start("capture", "-v", __VA_ARGS__))
struct ct_child *once_recording(struct ct_child *capture);

/* Ctrl-C, after which it must end with status 0. */
void interrupt(struct ct_child *command);

/* A figure that `list` gives for the process. */
long long listed(const struct ct_child *traced, const char *key);

#define await_subscribers(traced, count) ct_wait_until(listed(traced, "subscribers") == (count))

/* How many files the control directory holds. */
size_t count_doors(void);

/* The rows that `cactus-trace sql` gives, as CSV without the heading. */
const char *ask_trace(const char *trace, const char *query);

#endif
