/* Runs traced processes and the command, with a socket directory that only this test uses. */
#pragma once

#include <signal.h>

#include "support/test.h"

/* For a suite's .init. The socket directory is "control" in ct_test_dir(). */
void live_set_up(void);

/* The path of a link to tests/programs/traced, so that its process is called `name`. */
const char *traced_path(const char *name);

/* Starts that program, and waits until it has called cactus_trace_init(). */
struct ct_child *traced_start(const char *name, const char *const *env);

/* Sends it an action, such as "spans 10", and waits until that is done. */
void traced_do(struct ct_child *traced, const char *action);

const char *pid_of(const struct ct_child *child);

/* Sends SIGSTOP, and waits until the process has stopped. */
void freeze(struct ct_child *child);

#define COMMAND ct_test_built("bin/cactus-trace")
#define command_start(...) ct_spawn(.argv = CT_LIST(COMMAND, __VA_ARGS__))
#define command_run(...) ct_child_wait(command_start(__VA_ARGS__))

/* The stdout of a command that must succeed. */
#define command_ok(...) output_of(command_run(__VA_ARGS__))
const char *output_of(const struct ct_child *command);

/* Checks the exit status, and that stderr contains `message`. */
void assert_fails(const struct ct_child *command, int status, const char *message);

/* Starts a capture, and waits until it has looked for processes. */
#define capture_start(...) once_recording(command_start("capture", "-v", __VA_ARGS__))
struct ct_child *once_recording(struct ct_child *capture);

/* Sends SIGINT. The command must then end with status 0. */
void interrupt(struct ct_child *command);

/* The number under `key` that `list --json` gives for the process, or -1. */
long long listed(const struct ct_child *traced, const char *key);

#define await_subscribers(traced, count) ct_wait_until(listed(traced, "subscribers") == (count))

/* How many files the socket directory holds. */
size_t count_sockets(void);

/* The rows that `cactus-trace sql` gives, as CSV without the heading. */
const char *query_trace(const char *trace, const char *query);
