#include "runtime/fatal_signals.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "base/thread.h"
#include "base/time.h"
#include "collect/drain_thread.h"

/* The crashed thread may hold a lock that the others need. */
#define PATIENCE (10 * CT_SECOND)
#define LOOK_PERIOD_MS 2

static struct watched {
    const char *name;
    int number;
    bool is_crash; /* if not, a program that handles it is not dying */
    bool handled;  /* atomic and relaxed: it has gone to the program's handler before */
    bool
        in_chain; /* ours is installed, or a later handler may call it: it must not call that one */
    struct sigaction previous;
} watched[] = {
    {"SIGSEGV", SIGSEGV, .is_crash = true},  {"SIGBUS", SIGBUS, .is_crash = true},
    {"SIGILL", SIGILL, .is_crash = true},    {"SIGFPE", SIGFPE, .is_crash = true},
    {"SIGABRT", SIGABRT, .is_crash = true},  {"SIGTRAP", SIGTRAP, .is_crash = false},
    {"SIGSYS", SIGSYS, .is_crash = false},   {"SIGXCPU", SIGXCPU, .is_crash = false},
    {"SIGQUIT", SIGQUIT, .is_crash = false}, {"SIGTERM", SIGTERM, .is_crash = false},
};

static pid_t owner;          /* atomic and relaxed: the process whose drain listens, or 0 */
static unsigned latest;      /* an index of `watched`; published by `asked` */
static unsigned asked, done; /* counts of requests */

static void handle(int number, siginfo_t *info, void *context);

static bool is_installed(int number)
{
    struct sigaction present;

    return sigaction(number, NULL, &present) == 0 && present.sa_sigaction == handle;
}

static bool has_drain(void)
{
    return __atomic_load_n(&owner, __ATOMIC_RELAXED) == getpid() && !ct_thread_self();
}

/* It sleeps, so that the drain gets this core even from a real-time thread. */
static void save_trace(const struct watched *signal)
{
    uint64_t deadline = ct_now() + PATIENCE;

    if (!has_drain())
        return;
    __atomic_store_n(&latest, (unsigned)(signal - watched), __ATOMIC_RELAXED);

    /* Pairs with the acquire in ct_fatal_signal_take(): it sees `latest` and this thread's records.
     */
    unsigned serial = __atomic_add_fetch(&asked, 1, __ATOMIC_RELEASE);

    ct_drain_thread_wake();

    /* Relaxed: nothing is read after it. The system call is no cancellation point, as poll() is. */
    while (__atomic_load_n(&done, __ATOMIC_RELAXED) < serial && has_drain() && ct_now() < deadline)
        syscall(SYS_ppoll, NULL, 0, &(struct timespec){.tv_nsec = LOOK_PERIOD_MS * CT_MS}, NULL, 0);
}

/* The signal is blocked until the handler returns, so a core dump shows the place of the fault. */
static void die(const struct watched *signal, siginfo_t *info)
{
    sigaction(signal->number, &signal->previous, NULL);
    if (syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), signal->number, info) != 0)
        raise(signal->number);
}

static void handle(int number, siginfo_t *info, void *context)
{
    struct watched *signal = watched;
    int saved = errno;

    while (signal->number != number)
        signal++;

    const struct sigaction *previous = &signal->previous;

    if (previous->sa_handler != SIG_DFL) {
        /* Only once: some programs handle faults all the time, and go on. */
        if (!__atomic_exchange_n(&signal->handled, true, __ATOMIC_RELAXED))
            save_trace(signal);
        errno = saved;
        if (previous->sa_flags & SA_SIGINFO)
            previous->sa_sigaction(number, info, context);
        else
            previous->sa_handler(number);
        return;
    }

    /* A later handler that passes on a SIGTERM would not have passed it to the default action. */
    if (signal->is_crash || is_installed(number)) {
        save_trace(signal);
        die(signal, info);
    }
    errno = saved;
}

static void install(struct watched *signal)
{
    struct sigaction present;

    if (sigaction(signal->number, NULL, &present) != 0 || present.sa_handler == SIG_IGN ||
        (present.sa_handler != SIG_DFL && (!signal->is_crash || signal->in_chain)))
        return;

    /* The program's handler runs as it asked to. Without one, a spare stack is used if there is
     * one. */
    struct sigaction ours =
        present.sa_handler == SIG_DFL ? (struct sigaction){.sa_flags = SA_ONSTACK} : present;

    ours.sa_sigaction = handle;
    ours.sa_flags |= SA_SIGINFO;
    signal->previous = present;
    signal->in_chain = sigaction(signal->number, &ours, NULL) == 0;
}

void ct_fatal_signal_install(void)
{
    ct_fatal_signal_remove(); /* the parent's, in the child of a fork */
    for (struct watched *signal = watched; signal < watched + CT_COUNT(watched); signal++) {
        __atomic_store_n(&signal->handled, false, __ATOMIC_RELAXED);
        install(signal);
    }
    __atomic_store_n(&done, __atomic_load_n(&asked, __ATOMIC_RELAXED), __ATOMIC_RELAXED);
    __atomic_store_n(&owner, getpid(), __ATOMIC_RELAXED);
}

void ct_fatal_signal_remove(void)
{
    __atomic_store_n(&owner, 0, __ATOMIC_RELAXED);
    for (struct watched *signal = watched; signal < watched + CT_COUNT(watched); signal++)
        if (signal->in_chain && is_installed(signal->number))
            signal->in_chain = sigaction(signal->number, &signal->previous, NULL) != 0;
}

bool ct_fatal_signal_take(struct ct_fatal_signal *fatal)
{
    /* Pairs with the release in save_trace(). */
    unsigned serial = __atomic_load_n(&asked, __ATOMIC_ACQUIRE);

    if (serial == __atomic_load_n(&done, __ATOMIC_RELAXED))
        return false;

    const struct watched *signal = &watched[__atomic_load_n(&latest, __ATOMIC_RELAXED)];

    *fatal = (struct ct_fatal_signal){signal->name, signal->previous.sa_handler != SIG_DFL, serial};
    return true;
}

void ct_fatal_signal_release(const struct ct_fatal_signal *fatal)
{
    __atomic_store_n(&done, fatal->serial, __ATOMIC_RELAXED);
}
