/* A thread under a seccomp filter, with the allocator and the mutexes interposed. */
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

static __thread bool is_watched;
static volatile struct costs costs;
static struct rusage usage;
static void (*next_job)(void);
static int busy; /* its stores release the job and the costs, and its loads acquire them */
static bool confined;
static void *volatile first_block;

/* Each counts, and then calls glibc's own. */
#define INTERPOSE(type, name, parameters, ...)                                                     \
    type __libc_##name parameters;                                                                 \
    type name parameters                                                                           \
    {                                                                                              \
        if (is_watched)                                                                            \
            costs.allocations++;                                                                   \
        return __libc_##name(__VA_ARGS__);                                                         \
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
    if (is_watched)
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
    __atomic_store_n(&busy, value, __ATOMIC_RELEASE);
    syscall(SYS_futex, &busy, FUTEX_WAKE_PRIVATE, 1, NULL);
}

static void wait_for_busy(int value)
{
    while (__atomic_load_n(&busy, __ATOMIC_ACQUIRE) != value)
        syscall(SYS_futex, &busy, FUTEX_WAIT_PRIVATE, !value, NULL);
}

static long page_faults(void)
{
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_minflt + usage.ru_majflt;
}

static void *work(void *unused)
{
    sigset_t toggle;

    sigemptyset(&toggle);
    sigaddset(&toggle, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &toggle, NULL);
    first_block = malloc(1); /* so that a control's allocation finds an arena */
    is_watched = true;
    for (;;) {
        wait_for_busy(1);
        costs = (struct costs){0};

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

/* Lets through only the way back from the trap, and the calls on this file's own two variables. */
static void confine(void)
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

    confined = prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
               prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

void meter_start(void)
{
    static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER;
    pthread_t thread;

    pthread_mutex_lock(&first);
    sigaction(SIGSYS, &(struct sigaction){.sa_handler = count_system_call}, NULL);
    if (pthread_create(&thread, NULL, work, NULL) != 0)
        abort();
}

void meter_begin(void (*job)(void))
{
    next_job = job;
    set_busy(1);
}

struct costs meter_end(void)
{
    wait_for_busy(0);
    return costs;
}

void meter_prepare(void (*job)(void))
{
    meter_begin(job);
    meter_end();
}

bool meter_confine(void)
{
    meter_prepare(confine);
    return confined;
}
