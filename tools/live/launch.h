/*
 * The program of `capture -- PROGRAM`. It and its descendants find the command through a venue of
 * their own, whatever their control directory is. A signal that asks the command to stop goes on
 * to the program.
 */
#ifndef CT_LIVE_LAUNCH_H
#define CT_LIVE_LAUNCH_H

#include <signal.h>

#include "live/connection.h"

struct ct_launch {
    int signal_fd;         /* readable when ct_launch_check() has news */
    uint64_t signalled_at; /* 0 before a signal has asked to stop */
    uint64_t ended_at;     /* 0 while the program runs */
    bool has_descendants;
    int status; /* for the command to exit with */
    /* The rest is private. */
    pid_t pid;
    sigset_t mask_before;
    char directory[PATH_MAX];
};

/* Makes the venue. Close the launch after a failure too. */
int ct_launch_prepare(struct ct_launch *launch, struct ct_socket_dirs *dirs,
                      struct ct_error *error);

/* `spare_stdout` sends the program's output to stderr. A failure sets `status` as a shell would. */
int ct_launch_start(struct ct_launch *launch, char **arguments, bool stdout_to_stderr,
                    struct ct_error *error);

void ct_launch_check(struct ct_launch *launch);

/* Once the venue is empty: removes it, and waits for the program if that still runs. */
void ct_launch_close(struct ct_launch *launch);

#endif
