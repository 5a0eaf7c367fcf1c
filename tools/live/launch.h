/*
 * Runs the program of `capture -- PROGRAM`, and forwards SIGINT, SIGTERM and SIGHUP to it. The
 * program and its descendants find the command's socket in a private directory, which
 * CT_CAPTURE_VARIABLE names, so their own CACTUS_TRACE_CONTROL does not matter.
 */
#pragma once

#include <signal.h>
#include <stdint.h>

#include "live/socket_dirs.h"

struct ct_launch {
    int signal_fd;         /* readable when ct_launch_check() has work to do */
    uint64_t signalled_at; /* when the first of those signals came, or 0 */
    uint64_t ended_at;     /* 0 while the program runs */
    bool has_descendants;  /* the program, or a process that it started, is still running */
    int status;            /* the program's exit status, as a shell would give it */
    /* The rest is private. */
    pid_t pid;
    sigset_t mask_before;
    char directory[PATH_MAX];
};

/* Takes over the signals, and makes the directory. Close the launch after a failure too. */
int ct_launch_prepare(struct ct_launch *launch, struct ct_socket_dirs *dirs,
                      struct ct_error *error);

/* A failure sets `status` too. */
int ct_launch_start(struct ct_launch *launch, char **arguments, bool stdout_to_stderr,
                    struct ct_error *error);

/* Forwards the pending signals and reaps the children that have ended, without waiting. */
void ct_launch_check(struct ct_launch *launch);

/* How a dying process has ended, such as "SIGKILL". NULL unless it is the command's child. */
const char *ct_launch_cause_of_death(pid_t pid);

/* Removes the directory, which must be empty by now, and waits for the program to end. */
void ct_launch_close(struct ct_launch *launch);
