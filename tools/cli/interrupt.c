#include "cli/interrupt.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/trace_directory.h"
#include "base/wake_fd.h"

static const int fatal_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU};

/* The handler walks this list, so set_link() changes it with the signals blocked. */
static struct ct_temporary_file *temporary_files;
static pid_t command_pid;

static volatile sig_atomic_t wake_fd = -1; /* until ct_interrupt_catch() */
static volatile sig_atomic_t caught;

static bool is_stop_request(int number)
{
    return wake_fd >= 0 && (number == SIGTERM || number == SIGHUP || (number == SIGINT && !caught));
}

void ct_remove_temporary_files(void)
{
    for (const struct ct_temporary_file *file = temporary_files; file; file = file->next)
        ct_trace_remove(AT_FDCWD, file->path);
}

static void on_signal(int number)
{
    int saved = errno;
    bool ours = getpid() == command_pid; /* false in a child that has not reached exec yet */

    if (ours && is_stop_request(number)) {
        caught = true;
        ct_wake(wake_fd);
    } else {
        if (ours)
            ct_remove_temporary_files();
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        raise(number);
    }
    errno = saved;
}

static sigset_t fatal_set(void)
{
    sigset_t set;

    sigemptyset(&set);
    for (size_t i = 0; i < CT_COUNT(fatal_signals); i++)
        sigaddset(&set, fatal_signals[i]);
    return set;
}

/* Leaves a signal alone if it already has a handler, or is ignored, as under nohup. */
static void install_handler(int number, bool even_if_ignored)
{
    struct sigaction ours = {
        .sa_handler = on_signal, .sa_mask = fatal_set(), .sa_flags = SA_RESTART};
    struct sigaction before;

    command_pid = getpid();
    if (sigaction(number, NULL, &before) == 0 &&
        (before.sa_handler == SIG_DFL || (even_if_ignored && before.sa_handler == SIG_IGN)))
        sigaction(number, &ours, NULL);
}

static void install_handlers(void)
{
    for (size_t i = 0; i < CT_COUNT(fatal_signals); i++)
        install_handler(fatal_signals[i], false);
}

static void set_link(struct ct_temporary_file **link, struct ct_temporary_file *file)
{
    sigset_t blocked = fatal_set();
    sigset_t before;

    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    *link = file;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void ct_remove_on_signal(struct ct_temporary_file *file)
{
    install_handlers();
    file->next = temporary_files;
    set_link(&temporary_files, file);
}

void ct_keep_on_signal(struct ct_temporary_file *file)
{
    struct ct_temporary_file **link = &temporary_files;

    while (*link && *link != file)
        link = &(*link)->next;
    if (*link)
        set_link(link, file->next);
}

int ct_interrupt_catch(int *fd, struct ct_error *error)
{
    if ((*fd = wake_fd = ct_wake_fd_open()) < 0)
        return CT_FAIL_ERRNO(error, "cannot watch for signals");
    install_handlers();
    install_handler(SIGINT, true); /* a script's background job starts with it ignored */
    return 0;
}

bool ct_interrupted(void)
{
    return caught;
}
