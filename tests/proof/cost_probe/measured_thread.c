/*
 * A thread that runs one job at a time, and counts what each costs. A seccomp filter turns its
 * system calls into SIGSYS, malloc() and pthread_mutex_lock() are interposed, and getrusage() gives
 * its page faults.
 */
#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "proof/cost_probe/cost_probe.h"

static __thread bool is_measured;
static volatile struct record_costs costs;
static struct rusage usage;
static void (*next_job)(void);
static int busy; /* a futex: 1 from the start of a job until its end */
static bool has_filter;
static void *volatile first_block;

/* glibc's dlsym() may allocate, and musl has no second name for its functions. */
#ifdef __GLIBC__
#define OF_LIBC(name) __libc_##name
#else
#define OF_LIBC(name) (__extension__(__typeof__(name) *) dlsym(RTLD_NEXT, #name))
#endif

/* Defines an allocation function that counts the call, and passes it on to the C library. */
#define INTERPOSE(type, name, parameters, ...)                                                     \
    type __libc_##name parameters;                                                                 \
    type name parameters                                                                           \
    {                                                                                              \
        if (is_measured)                                                                           \
            costs.allocations++;                                                                   \
        return OF_LIBC(name)(__VA_ARGS__);                                                         \
    }

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
INTERPOSE(void *, malloc, (size_t size), size)
INTERPOSE(void *, calloc, (size_t count, size_t size), count, size)
INTERPOSE(void *, realloc, (void *old, size_t size), old, size)
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    static int (*real)(pthread_mutex_t *); /* set before there is a second thread */

    if (!real)
        *(void **)&real = dlsym(RTLD_NEXT, "pthread_mutex_lock");
    if (is_measured)
        costs.locks++;
    return real(mutex);
}

static void count_system_call(int number)
{
    (void)number;
    costs.system_calls++;
}

static void set_busy(int value)
{
    /* Pairs with the acquire in wait_for_busy(): it publishes `next_job`, or `costs`. */
    __atomic_store_n(&busy, value, __ATOMIC_RELEASE);
    syscall(SYS_futex, &busy, FUTEX_WAKE_PRIVATE, 1, NULL);
}

static void wait_for_busy(int value)
{
    /* Pairs with the release in set_busy(). */
    while (__atomic_load_n(&busy, __ATOMIC_ACQUIRE) != value)
        syscall(SYS_futex, &busy, FUTEX_WAIT_PRIVATE, !value, NULL);
}

static long page_faults(void)
{
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_minflt + usage.ru_majflt;
}

static void *run_jobs(void *unused)
{
    sigset_t toggle;

    sigemptyset(&toggle);
    sigaddset(&toggle, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &toggle, NULL);
    /* This makes the arena, so that a control's malloc() needs no system call. */
    first_block = malloc(1);
    is_measured = true;
    for (;;) {
        wait_for_busy(1);
        costs = (struct record_costs){0};

        long before = page_faults();

        next_job();
        costs.page_faults = page_faults() - before;
        set_busy(0);
    }
    return unused;
}

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define ALLOW_IF(value)                                                                            \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)(uintptr_t)(value), 0, 1),                       \
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

/* Allows only the return from the SIGSYS handler, the futex on `busy`, and getrusage(&usage). */
static void install_filter(void)
{
    struct sock_filter steps[] = {
        LOAD(nr),
        ALLOW_IF(SYS_rt_sigreturn),
        LOAD(args[0]),
        ALLOW_IF(&busy),
        LOAD(args[1]),
        ALLOW_IF(&usage),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};

    has_filter = prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                 prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

void measured_thread_start(void)
{
    static pthread_mutex_t any_mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_t thread;

    pthread_mutex_lock(&any_mutex); /* looks up the real function */
    sigaction(SIGSYS, &(struct sigaction){.sa_handler = count_system_call}, NULL);
    if (pthread_create(&thread, NULL, run_jobs, NULL) != 0)
        abort();
}

void measured_thread_begin(void (*job)(void))
{
    next_job = job;
    set_busy(1);
}

struct record_costs measured_thread_wait(void)
{
    wait_for_busy(0);
    return costs;
}

struct record_costs measured_thread_run(void (*job)(void))
{
    measured_thread_begin(job);
    return measured_thread_wait();
}

bool measured_thread_install_filter(void)
{
    measured_thread_run(install_filter);
    return has_filter;
}
