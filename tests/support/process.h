/*
 * Running other programs:
 *
 *     struct ct_child *child = ct_run(.argv = CT_LIST(ct_test_built("examples/minimal")),
 *                                     .env = CT_LIST("CACTUS_TRACE_OUTPUT=trace.json"));
 *     ct_assert_status(child, 0);
 *
 * Output goes to files, so a program never blocks on it. A program is killed when the thread that
 * started it ends, and so never outlives its test.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "support/text.h"

struct ct_command {
    const char *const *argv;   /* argv[0] is a path, or is looked up on PATH */
    const char *const *env;    /* changes to the environment: "NAME=value", or "NAME" to unset */
    const char *cwd;           /* by default ct_test_dir() */
    unsigned timeout_s;        /* for each wait; by default CT_TEST_TIMEOUT_S */
    void (*before_exec)(void); /* runs in the child, to set a limit or a signal mask */
};

struct ct_child {
    pid_t pid;
    bool ended;
    int status;            /* once ended: the exit code, or 128 + the signal */
    const char *out, *err; /* stdout and stderr, as of the last wait, for its end or for a line */
    size_t out_size;       /* for output that holds NULs */

    /* Private. */
    const char *name, *out_path, *err_path;
    size_t out_seen, err_seen;
    unsigned timeout_s;
    int input;
};

/* Both take the fields of struct ct_command. ct_run also waits for the end. */
#define ct_spawn(...) ct_child_start(&(struct ct_command){__VA_ARGS__})
#define ct_run(...) ct_child_wait(ct_spawn(__VA_ARGS__))

struct ct_child *ct_child_start(const struct ct_command *command);

/* Closes the program's stdin and waits for its end. Returns `child`. */
struct ct_child *ct_child_wait(struct ct_child *child);

/*
 * Waits for a line of stdout (or stderr) that contains `part`, and returns it without its newline.
 * Each call goes on after the line that the previous one returned.
 */
const char *ct_child_wait_line(struct ct_child *child, const char *part);
const char *ct_child_wait_error_line(struct ct_child *child, const char *part);

bool ct_child_running(struct ct_child *child);
void ct_child_signal(struct ct_child *child, int signal_number);

/* Writes to the program's stdin, a pipe. */
void ct_child_send(struct ct_child *child, const char *text);

/* Runs a line of sh in ct_test_dir(), fails the test unless it succeeds, and returns its stdout. */
#define ct_shell(...) ct_child_shell(ct_test_format(__VA_ARGS__))
const char *ct_child_shell(const char *line);

#define ct_assert_status(child, expected)                                                          \
    do {                                                                                           \
        const struct ct_child *ended_child_ = (child);                                             \
        cr_assert(ended_child_->ended && ended_child_->status == (expected),                       \
                  "%s: status %d, not %d\nstdout: %.4000s\nstderr: %.4000s", ended_child_->name,   \
                  ended_child_->status, (expected), ended_child_->out, ended_child_->err);         \
    } while (0)
