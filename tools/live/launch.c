#include "live/launch.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/thread.h"
#include "base/time.h"
#include "cli/status.h"
#include "ipc/protocol.h"
#include "recovery/recover.h"

/* A shell's exit statuses. */
#define NOT_RUNNABLE 126
#define NOT_FOUND 127
#define KILLED_BY 128 /* plus the signal */

/* One that calls exec ends its trace too, and lives on. */
#define STATUS_TIMEOUT (200 * CT_MS)

/* The latest children to have been reaped, since their streams may be read only afterwards. */
static struct {
    pid_t pid;
    int status;
} reaped[256];
static size_t reaped_count;

static bool make_directory(struct ct_launch *launch, const char *parent)
{
    if (parent && *parent == '/' &&
        snprintf(launch->directory, PATH_MAX, "%s/cactus-capture.XXXXXX", parent) < PATH_MAX &&
        mkdtemp(launch->directory))
        return true;
    launch->directory[0] = '\0';
    return false;
}

/* An ignored SIGHUP, as under nohup, stays so. An ignored SIGCHLD would lose the exit status. */
static int catch_signals(struct ct_launch *launch, struct ct_error *error)
{
    struct sigaction hang_up;
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    sigaddset(&set, SIGCHLD);
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN)
        sigaddset(&set, SIGHUP);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    pthread_sigmask(SIG_BLOCK, &set, &launch->mask_before);
    launch->signal_fd = ct_fd_register(signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK));
    return launch->signal_fd < 0 ? CT_FAIL_ERRNO(error, "cannot watch for signals") : 0;
}

int ct_launch_prepare(struct ct_launch *launch, struct ct_socket_dirs *dirs, struct ct_error *error)
{
    *launch = (struct ct_launch){0};

    int code = catch_signals(launch, error);

    if (code)
        return code;
    if (!make_directory(launch, getenv("XDG_RUNTIME_DIR")) &&
        !make_directory(launch, getenv("TMPDIR")) && !make_directory(launch, "/tmp"))
        return CT_FAIL_ERRNO(error, "cannot make a directory in /tmp");
    code = ct_socket_dir_open(&dirs->items[0], launch->directory, false, error);
    dirs->count = code == 0;
    return code;
}

int ct_launch_start(struct ct_launch *launch, char **arguments, bool stdout_to_stderr,
                    struct ct_error *error)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t defaults;
    pid_t pid;

    if (setenv(CT_CAPTURE_VARIABLE, launch->directory, 1) != 0 ||
        setenv(CT_AUTO_VARIABLE, "on", 0) != 0)
        return CT_FAIL_MEMORY(error);

    /* Orphans become children of the command, so that waitpid() shows whether any is left. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    /* A script's background job starts with SIGINT ignored. The program must not inherit that. */
    sigemptyset(&defaults);
    sigaddset(&defaults, SIGINT);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawnattr_setsigmask(&attributes, &launch->mask_before);
    posix_spawnattr_setsigdefault(&attributes, &defaults);
    posix_spawn_file_actions_init(&actions);
    if (stdout_to_stderr)
        posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);

    int cause = posix_spawnp(&pid, arguments[0], &actions, &attributes, arguments, environ);

    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (cause) {
        launch->status = cause == ENOENT ? NOT_FOUND : NOT_RUNNABLE;
        errno = cause;
        return CT_FAIL_ERRNO(error, "cannot run %s", arguments[0]);
    }
    launch->pid = pid;
    launch->has_descendants = true;
    return 0;
}

/* As waitpid() for any child, without waiting. */
static pid_t reap_one(int *status)
{
    pid_t pid = waitpid(-1, status, WNOHANG);

    if (pid > 0) {
        reaped[reaped_count % CT_COUNT(reaped)].pid = pid;
        reaped[reaped_count++ % CT_COUNT(reaped)].status = *status;
    }
    return pid;
}

/* False if it has not been reaped, and has not ended in time or is no child. */
static bool find_status(pid_t pid, int *status)
{
    siginfo_t info = {0};

    for (size_t back = 1; back <= CT_MIN(reaped_count, CT_COUNT(reaped)); back++) {
        *status = reaped[(reaped_count - back) % CT_COUNT(reaped)].status;
        if (reaped[(reaped_count - back) % CT_COUNT(reaped)].pid == pid)
            return true;
    }
    for (uint64_t deadline = ct_now() + STATUS_TIMEOUT;
         waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && !info.si_pid &&
         ct_now() < deadline;)
        ct_idle(NULL, 0, ct_now() + CT_MS, NULL);
    *status = info.si_code == CLD_EXITED ? W_EXITCODE(info.si_status, 0) : info.si_status;
    return info.si_pid != 0;
}

const char *ct_launch_cause_of_death(pid_t pid)
{
    static char text[32];
    int status;

    if (!find_status(pid, &status))
        return NULL;
    if (WIFSIGNALED(status))
        return ct_signal_name(WTERMSIG(status));
    snprintf(text, sizeof text, "_exit with status %d", WEXITSTATUS(status));
    return text;
}

static void reap(struct ct_launch *launch)
{
    int status;
    pid_t pid;

    while ((pid = reap_one(&status)) > 0) {
        if (pid != launch->pid)
            continue;
        launch->status = WIFEXITED(status) ? WEXITSTATUS(status) : KILLED_BY + WTERMSIG(status);
        launch->ended_at = ct_now();
        launch->pid = 0;
    }
    launch->has_descendants = pid == 0;
}

void ct_launch_check(struct ct_launch *launch)
{
    struct signalfd_siginfo info;

    while (read(launch->signal_fd, &info, sizeof info) == sizeof info) {
        if (info.ssi_signo == SIGCHLD) {
            reap(launch);
            continue;
        }

        /*
         * Ctrl-C is not forwarded. The terminal has sent it to the program too, and many programs
         * take a second SIGINT as an order to quit without cleaning up.
         */
        if (launch->pid && (info.ssi_signo != SIGINT || info.ssi_code != SI_KERNEL))
            kill(launch->pid, (int)info.ssi_signo);
        if (!launch->signalled_at)
            launch->signalled_at = ct_now();
    }
}

void ct_launch_close(struct ct_launch *launch)
{
    if (*launch->directory)
        rmdir(launch->directory);
    ct_launch_check(launch);
    if (launch->pid)
        ct_cli_note("waiting for process %d, which runs on unrecorded", launch->pid);
    while (launch->pid) {
        ct_idle(&(struct pollfd){launch->signal_fd, POLLIN, 0}, 1, CT_NEVER, NULL);
        ct_launch_check(launch);
    }
    ct_fd_close(&launch->signal_fd);
}
