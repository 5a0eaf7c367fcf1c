#include "runtime/toggle_signal.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "collect/drain_thread.h"

static int installed; /* atomic and relaxed: it guards no other data */
static bool was_named;
static struct sigaction previous;
static unsigned pending; /* relaxed: the drain's bell orders it */

/* What was blocked here on our account, which a child should not inherit. */
static __thread int blocked_here __attribute__((tls_model("initial-exec")));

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
    if (is_handler(&previous) && (previous.sa_flags & SA_SIGINFO))
        previous.sa_sigaction(number, info, context);
    else if (is_handler(&previous))
        previous.sa_handler(number);
}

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

/* A blocked signal may be waiting for a signalfd, or only inherited. Not opendir: it mallocs. */
static bool has_signalfd(int number)
{
    int directory = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    _Alignas(struct dirent64) char entries[4096];
    bool found = false;

    if (directory < 0)
        return false;
    for (ssize_t size; !found && (size = getdents64(directory, entries, sizeof entries)) > 0;) {
        for (ssize_t at = 0; !found && at < size;) {
            const struct dirent64 *entry = (const void *)(entries + at);

            found = is_signalfd_for(directory, entry->d_name, number);
            at += entry->d_reclen;
        }
    }
    close(directory);
    return found;
}

static int choose(const struct ct_settings *settings)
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

    int number = choose(settings);

    if (!number)
        return 0;
    was_named = settings->signal_was_named;
    __atomic_store_n(&pending, 0, __ATOMIC_RELAXED);
    sigaction(number, NULL, &previous);
    ours.sa_mask = previous.sa_mask;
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

    /* The windows in between would be empty, and making their files would hold up all else. */
    if (!count || !number || !has_signalfd(number))
        return CT_MIN(count, 2 + count % 2);

    /* The signals that were taken from it go back. */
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
    int number = settings ? choose(settings) : __atomic_load_n(&installed, __ATOMIC_RELAXED);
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

void ct_toggle_forget(void)
{
    sigset_t only;

    sigemptyset(&only);
    if (blocked_here)
        sigaddset(&only, blocked_here);
    blocked_here = 0;
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
}
