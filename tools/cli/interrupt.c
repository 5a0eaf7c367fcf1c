#include "cli/interrupt.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/descriptor.h"

static const int fatal[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU};

/* Changed only with those signals blocked. */
static struct ct_temporary_file *all_litter;
static pid_t owner;

static volatile sig_atomic_t bell = -1;
static volatile sig_atomic_t noted;

static bool is_only_noted(int number)
{
    return bell >= 0 && (number == SIGTERM || number == SIGHUP || (number == SIGINT && !noted));
}

static void on_signal(int number)
{
    int saved = errno;
    bool ours = getpid() == owner; /* and not a child on its way to exec */

    if (ours && is_only_noted(number)) {
        noted = number;
        ct_wake(bell);
    } else {
        for (const struct ct_temporary_file *litter = all_litter; ours && litter;
             litter = litter->next)
            unlink(litter->path);
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        raise(number);
    }
    errno = saved;
}

static sigset_t fatal_set(void)
{
    sigset_t set;

    sigemptyset(&set);
    for (size_t i = 0; i < CT_COUNT(fatal); i++)
        sigaddset(&set, fatal[i]);
    return set;
}

/* A signal that is ignored, as under nohup, or that somebody else handles, stays so. */
static void handle(int number, bool even_if_ignored)
{
    struct sigaction ours = {.sa_handler = on_signal, .sa_mask = fatal_set()};
    struct sigaction before;

    ours.sa_flags = SA_RESTART;
    owner = getpid();
    if (sigaction(number, NULL, &before) == 0 &&
        (before.sa_handler == SIG_DFL || (even_if_ignored && before.sa_handler == SIG_IGN)))
        sigaction(number, &ours, NULL);
}

static void handle_all(void)
{
    for (size_t i = 0; i < CT_COUNT(fatal); i++)
        handle(fatal[i], false);
}

static void set_link(struct ct_temporary_file **link, struct ct_temporary_file *litter)
{
    sigset_t blocked = fatal_set();
    sigset_t before;

    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    *link = litter;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void ct_remove_on_signal(struct ct_temporary_file *litter)
{
    if (!all_litter)
        handle_all();
    litter->next = all_litter;
    set_link(&all_litter, litter);
}

void ct_keep_on_signal(struct ct_temporary_file *litter)
{
    struct ct_temporary_file **link = &all_litter;

    while (*link && *link != litter)
        link = &(*link)->next;
    if (*link)
        set_link(link, litter->next);
}

int ct_interrupt_catch(void)
{
    if (bell < 0)
        bell = ct_wake_fd_open();
    handle_all();
    handle(SIGINT, true); /* a script's background job starts with it ignored */
    return bell;
}

int ct_interrupted(void)
{
    return noted;
}
