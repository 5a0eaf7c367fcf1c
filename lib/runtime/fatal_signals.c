#include "runtime/fatal_signals.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "base/thread.h"
#include "base/time.h"
#include "black_box/black_box.h"
#include "collect/drain_thread.h"

/* The wait is bounded, since the crashed thread may hold a lock that the library's threads need. */
#define SAVE_TIMEOUT (10 * CT_SECOND)
#define NOTIFY_TIMEOUT (100 * CT_MS)
#define POLL_PERIOD_MS 2

static struct watched {
    const char *name;
    int number;
    bool is_crash; /* if not, a program that handles the signal is not dying */
    bool chained;  /* atomic and relaxed: it has been passed to the program's handler before */
    bool in_chain; /* our handler is installed, or a later one may call it and must not be called */
    struct sigaction previous;
} watched[] = {
    {"SIGSEGV", SIGSEGV, .is_crash = true},  {"SIGBUS", SIGBUS, .is_crash = true},
    {"SIGILL", SIGILL, .is_crash = true},    {"SIGFPE", SIGFPE, .is_crash = true},
    {"SIGABRT", SIGABRT, .is_crash = true},  {"SIGTRAP", SIGTRAP, .is_crash = false},
    {"SIGSYS", SIGSYS, .is_crash = false},   {"SIGXCPU", SIGXCPU, .is_crash = false},
    {"SIGQUIT", SIGQUIT, .is_crash = false}, {"SIGTERM", SIGTERM, .is_crash = false},
};

/* All atomic. */
static pid_t drain_pid;    /* the process whose drain thread takes requests, or 0; relaxed */
static int chosen_action;  /* an enum ct_fatal_action; relaxed, as it is set before any handler */
static unsigned latest;    /* an index of `watched`; published by `requested` */
static pid_t latest_tid;   /* likewise */
static unsigned requested; /* counts requests to save the trace */
static unsigned completed; /* the last of them that is done; relaxed, as it guards no data */

static void handle(int number, siginfo_t *info, void *context);

static bool is_installed(int number)
{
    struct sigaction present;

    return sigaction(number, NULL, &present) == 0 && present.sa_sigaction == handle;
}

static bool can_ask_drain(void)
{
    return __atomic_load_n(&drain_pid, __ATOMIC_RELAXED) == getpid() && !ct_thread_self();
}

/* Sleeps rather than spins, so that the drain gets this core even from a real-time thread. */
static void save_trace(const struct watched *signal)
{
    const int action = __atomic_load_n(&chosen_action, __ATOMIC_RELAXED);
    const uint64_t deadline =
        ct_now() + (action == CT_FATAL_NOTIFY ? NOTIFY_TIMEOUT : SAVE_TIMEOUT);

    if (action == CT_FATAL_NOTE && signal->previous.sa_handler == SIG_DFL &&
        __atomic_load_n(&drain_pid, __ATOMIC_RELAXED) == getpid())
        ct_black_box_note_signal(signal->number);
    if (action == CT_FATAL_NOTE || !can_ask_drain())
        return;
    __atomic_store_n(&latest_tid, gettid(), __ATOMIC_RELAXED);
    __atomic_store_n(&latest, (unsigned)(signal - watched), __ATOMIC_RELAXED);

    /* Pairs with the acquire in ct_fatal_signal_take(): publishes `latest` and our records. */
    unsigned serial = __atomic_add_fetch(&requested, 1, __ATOMIC_RELEASE);

    ct_drain_thread_wake();

    /* A raw system call, because poll() is a cancellation point. Its time is two longs. */
    while (__atomic_load_n(&completed, __ATOMIC_RELAXED) < serial && can_ask_drain() &&
           ct_now() < deadline)
        syscall(SYS_ppoll, NULL, 0, (long[]){0, POLL_PERIOD_MS * CT_MS}, NULL, 0);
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
        if (!__atomic_exchange_n(&signal->chained, true, __ATOMIC_RELAXED))
            save_trace(signal);
        errno = saved;
        if (previous->sa_flags & SA_SIGINFO)
            previous->sa_sigaction(number, info, context);
        else
            previous->sa_handler(number);
        return;
    }

    /* A later handler that chains to ours for a SIGTERM does not mean to end the program. */
    if (signal->is_crash || is_installed(number)) {
        save_trace(signal);

        /* It stays blocked until this handler returns, so a core dump shows where the fault was. */
        sigaction(number, previous, NULL);
        if (syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), number, info) != 0)
            raise(number);
    }
    errno = saved;
}

static void install(struct watched *signal, enum ct_fatal_action action)
{
    struct sigaction present;

    if (sigaction(signal->number, NULL, &present) != 0 || present.sa_handler == SIG_IGN ||
        (present.sa_handler != SIG_DFL && (!signal->is_crash || signal->in_chain)))
        return;
    if (action == CT_FATAL_NOTIFY && (!signal->is_crash || present.sa_handler != SIG_DFL))
        return;

    /* Keep the flags and mask of the program's handler. With none, use any alternate stack. */
    struct sigaction ours =
        present.sa_handler == SIG_DFL ? (struct sigaction){.sa_flags = SA_ONSTACK} : present;

    ours.sa_sigaction = handle;
    ours.sa_flags |= SA_SIGINFO;
    signal->previous = present;
    signal->in_chain = sigaction(signal->number, &ours, NULL) == 0;
}

void ct_fatal_signal_install(enum ct_fatal_action action)
{
    ct_fatal_signal_remove(); /* the parent's, in the child of a fork */
    __atomic_store_n(&chosen_action, (int)action, __ATOMIC_RELAXED);
    for (struct watched *signal = watched; signal < watched + CT_COUNT(watched); signal++) {
        __atomic_store_n(&signal->chained, false, __ATOMIC_RELAXED);
        install(signal, action);
    }
    __atomic_store_n(&completed, __atomic_load_n(&requested, __ATOMIC_RELAXED), __ATOMIC_RELAXED);
    __atomic_store_n(&drain_pid, getpid(), __ATOMIC_RELAXED);
}

void ct_fatal_signal_remove(void)
{
    __atomic_store_n(&drain_pid, 0, __ATOMIC_RELAXED);
    for (struct watched *signal = watched; signal < watched + CT_COUNT(watched); signal++)
        if (signal->in_chain && is_installed(signal->number))
            signal->in_chain = sigaction(signal->number, &signal->previous, NULL) != 0;
}

bool ct_fatal_signal_take(struct ct_fatal_signal *fatal)
{
    /* Pairs with the release in save_trace(). */
    unsigned serial = __atomic_load_n(&requested, __ATOMIC_ACQUIRE);

    if (serial == __atomic_load_n(&completed, __ATOMIC_RELAXED))
        return false;

    const struct watched *signal = &watched[__atomic_load_n(&latest, __ATOMIC_RELAXED)];

    *fatal = (struct ct_fatal_signal){signal->name, signal->previous.sa_handler != SIG_DFL,
                                      __atomic_load_n(&latest_tid, __ATOMIC_RELAXED), serial};
    return true;
}

void ct_fatal_signal_release(const struct ct_fatal_signal *fatal)
{
    __atomic_store_n(&completed, fatal->serial, __ATOMIC_RELAXED);
}
