#include "runtime/toggle_signal.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/filesystem.h"
#include "collect/drain_thread.h"

static int installed; /* the signal, or 0. Atomic and relaxed: it guards no other data */
static bool was_named;
static struct sigaction previous;
static bool previous_has_run; /* atomic and relaxed: it guards no other data */
static unsigned pending;      /* atomic and relaxed: ct_drain_thread_wake() orders it */

/* The signal that ct_toggle_block() blocked in this thread, unless it was blocked already. */
static CT_THREAD_LOCAL int blocked_here;

static bool is_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void handle(int number, siginfo_t *info, void *context)
{
    int saved = errno;

    __atomic_fetch_add(&pending, 1, __ATOMIC_RELAXED);
    ct_drain_thread_wake();
    errno = saved;
    if (!is_handler(&previous) || ((previous.sa_flags & (int)SA_RESETHAND) &&
                                   __atomic_exchange_n(&previous_has_run, true, __ATOMIC_RELAXED)))
        return;
    if (previous.sa_flags & SA_SIGINFO)
        previous.sa_sigaction(number, info, context);
    else
        previous.sa_handler(number);
}

/* The link is checked first, since reading an epoll's fdinfo would take a lock of the host's. */
static bool is_signalfd_for(int directory, const char *fd, int number)
{
    char text[512];
    char path[64];
    ssize_t length = readlinkat(directory, fd, text, sizeof text - 1);

    text[CT_MAX(length, 0)] = '\0';
    if (!strstr(text, "anon_inode:[signalfd]"))
        return false;
    snprintf(path, sizeof path, "/proc/self/fdinfo/%.16s", fd);

    const char *mask = strstr(ct_read_text(path, text, sizeof text), "sigmask:");

    return mask && strtoull(mask + strlen("sigmask:"), NULL, 16) >> (number - 1) & 1;
}

/*
 * A program with a signalfd has the signal blocked and no handler, and so has one that merely
 * inherited it blocked, in which the toggle must work. Only /proc tells the two apart.
 */
static bool has_signalfd(int number)
{
    struct ct_directory_reader fds = {
        .fd = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    const char *name;

    if (fds.fd < 0)
        return false;
    while ((name = ct_directory_next(&fds)) && !is_signalfd_for(fds.fd, name, number))
        continue;
    close(fds.fd);
    return name != NULL;
}

/* The default signal is left to a program that uses it. One that was named is always taken. */
static int choose_signal(const struct ct_settings *settings)
{
    struct sigaction present;

    if (!settings->signal || settings->signal_was_named)
        return settings->signal;
    sigaction(settings->signal, NULL, &present);
    if (is_handler(&present) && present.sa_sigaction != handle)
        return 0;
    return has_signalfd(settings->signal) ? 0 : settings->signal;
}

int ct_toggle_install(const struct ct_settings *settings)
{
    struct sigaction ours = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_RESTART};

    ct_toggle_remove(); /* the parent's, in the child of a fork */

    int number = choose_signal(settings);

    if (!number)
        return 0;
    was_named = settings->signal_was_named;
    __atomic_store_n(&pending, 0, __ATOMIC_RELAXED);
    sigaction(number, NULL, &previous);
    __atomic_store_n(&previous_has_run, false, __ATOMIC_RELAXED);
    ours.sa_mask = previous.sa_mask;
    /* The program's handler runs as it asked to. handle() makes up for SA_RESETHAND. */
    if (is_handler(&previous))
        ours.sa_flags = SA_SIGINFO | (previous.sa_flags & (SA_ONSTACK | SA_RESTART | SA_NODEFER));
    sigaction(number, &ours, NULL);
    __atomic_store_n(&installed, number, __ATOMIC_RELAXED);
    return number;
}

void ct_toggle_remove(void)
{
    int number = __atomic_exchange_n(&installed, 0, __ATOMIC_RELAXED);
    struct sigaction present;

    if (number && sigaction(number, NULL, &present) == 0 && present.sa_sigaction == handle)
        sigaction(number, &previous, NULL);
}

void ct_toggle_disarm(void)
{
    if (!is_handler(&previous))
        previous = (struct sigaction){.sa_handler = SIG_IGN};
    ct_toggle_remove();
}

unsigned ct_toggle_take(void)
{
    int number = __atomic_load_n(&installed, __ATOMIC_RELAXED);
    unsigned count = __atomic_exchange_n(&pending, 0, __ATOMIC_RELAXED);

    /* Cut a burst to two or three, which end in the same state without the empty files. */
    if (!count || !number || !has_signalfd(number))
        return CT_MIN(count, 2 + count % 2);

    /* The program has opened a signalfd since init. Send it the signals that it has missed. */
    ct_drain_thread_listen(0);
    ct_toggle_remove();
    if (was_named)
        ct_message("the program reads signal %d from a signalfd, so it is no toggle", number);
    while (count--)
        kill(getpid(), number);
    return 0;
}

void ct_toggle_block(const struct ct_settings *settings)
{
    int number = settings ? choose_signal(settings) : __atomic_load_n(&installed, __ATOMIC_RELAXED);
    sigset_t only;
    sigset_t before;

    if (!number)
        return;
    sigemptyset(&only);
    sigaddset(&only, number);
    pthread_sigmask(SIG_BLOCK, &only, &before);
    if (!sigismember(&before, number))
        blocked_here = number;
}

void ct_toggle_unblock_if_taken(void)
{
    struct sigaction present;

    if (blocked_here && sigaction(blocked_here, NULL, &present) == 0 && is_handler(&present) &&
        present.sa_sigaction != handle)
        ct_toggle_forget();
}

void ct_toggle_unblock(void)
{
    if (blocked_here && !has_signalfd(blocked_here))
        ct_toggle_forget();
}

void ct_toggle_forget(void)
{
    sigset_t only;

    sigemptyset(&only);
    if (blocked_here)
        sigaddset(&only, blocked_here);
    blocked_here = 0;
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
}
