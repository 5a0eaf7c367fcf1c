#include "base/thread.h"

#include <link.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/affinity.h"
#include "base/descriptor.h"
#include "base/text.h"
#include "base/time.h"

/* Small, since mlockall makes all of it resident. */
#define STACK_BYTES (256 * CT_KIB)

static __thread struct ct_thread *self __attribute__((tls_model("initial-exec")));

static unsigned running;  /* atomic and relaxed: only a count */
static bool said_cut_off; /* likewise */

static void *enter(void *argument)
{
    self = argument;
    pthread_setname_np(pthread_self(), self->name);
    if (getpriority(PRIO_PROCESS, 0) < 0)
        setpriority(PRIO_PROCESS, 0, 0);
    __atomic_fetch_add(&running, 1, __ATOMIC_RELAXED);
    self->run(self->argument);
    __atomic_fetch_sub(&running, 1, __ATOMIC_RELAXED);
    return NULL;
}

unsigned ct_thread_count(void)
{
    return __atomic_load_n(&running, __ATOMIC_RELAXED);
}

void ct_threads_forget(void)
{
    __atomic_store_n(&running, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&said_cut_off, false, __ATOMIC_RELAXED);
}

/* glibc takes the host's thread-local variables out of each stack. */
static int add_tls_size(struct dl_phdr_info *module, size_t size, void *total)
{
    (void)size;
    for (int i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_TLS)
            *(size_t *)total += module->dlpi_phdr[i].p_memsz;
    return 0;
}

static int create(struct ct_thread *thread, bool ordinary_priority, const cpu_set_t *cores)
{
    size_t stack = STACK_BYTES;
    pthread_attr_t attributes;

    dl_iterate_phdr(add_tls_size, &stack);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, CT_ROUND_UP(stack, 64 * CT_KIB));
    if (ordinary_priority) {
        pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
        pthread_attr_setschedpolicy(&attributes, SCHED_OTHER);
        pthread_attr_setschedparam(&attributes, &(struct sched_param){0});
    }
    if (cores)
        pthread_attr_setaffinity_np(&attributes, sizeof *cores, cores);

    int code = pthread_create(&thread->handle, &attributes, enter, thread);

    pthread_attr_destroy(&attributes);
    return code;
}

static int create_in_best_place(struct ct_thread *thread)
{
    cpu_set_t cores;

    /* A library thread already sits in the right place. */
    if (self)
        return create(thread, false, NULL);
    ct_affinity_for_library_threads(&cores);

    /* A cpuset may refuse the cores, and a sandbox or SCHED_IDLE the priority. */
    int code = create(thread, true, &cores);

    if (code == EINVAL || code == EPERM)
        code = create(thread, true, NULL);
    return code == EPERM ? create(thread, false, NULL) : code;
}

int ct_thread_start(struct ct_thread *thread, const char *name, void (*run)(void *), void *argument,
                    struct ct_error *error)
{
    sigset_t all;
    sigset_t before;

    *thread = (struct ct_thread){.give_up_at = CT_NEVER, .run = run, .argument = argument};
    ct_text_set(thread->name, sizeof thread->name, name);
    thread->hurry_bell = ct_wake_fd_open();
    if (thread->hurry_bell < 0)
        return CT_FAIL_ERRNO(error, "cannot start the thread %s", name);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);

    int code = create_in_best_place(thread);

    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (code == 0)
        return 0;
    ct_fd_close(&thread->hurry_bell);
    errno = code;
    return CT_FAIL_ERRNO(error, "cannot start the thread %s", name);
}

bool ct_thread_join(struct ct_thread *thread, uint64_t deadline)
{
    uint64_t now = ct_now();
    int code;

    if (deadline == CT_NEVER) {
        code = pthread_join(thread->handle, NULL);
    } else {
        uint64_t left = deadline > now ? deadline - now : 0;
        struct timespec until = ct_timespec(ct_time_of(CLOCK_REALTIME) + left);

        code = pthread_timedjoin_np(thread->handle, NULL, &until);
    }
    if (code == 0)
        ct_fd_close(&thread->hurry_bell);
    return code == 0;
}

void ct_thread_cancel_waits_at(struct ct_thread *thread, uint64_t deadline)
{
    /* Relaxed, like its load in ct_wait(): the bell orders the two. */
    __atomic_store_n(&thread->give_up_at, deadline, __ATOMIC_RELAXED);
    ct_wake(thread->hurry_bell);
}

void ct_thread_cancel_waits_if_stalled(struct ct_thread *thread, uint64_t patience, uint64_t latest)
{
    ct_thread_cancel_waits_at(thread, CT_MIN(ct_now() + patience, latest));
    __atomic_store_n(&thread->patience, patience, __ATOMIC_RELAXED);
    /* Pairs with the acquire in ct_thread_note_progress(), which must come after both stores. */
    __atomic_store_n(&thread->latest, latest, __ATOMIC_RELEASE);
}

uint64_t ct_thread_waited(const struct ct_thread *thread)
{
    uint64_t since = __atomic_load_n(&thread->waiting_since, __ATOMIC_RELAXED); /* only a hint */

    return since ? ct_now() - since : 0;
}

void ct_thread_note_progress(void)
{
    if (!self)
        return;
    __atomic_fetch_add(&self->work_done, 1, __ATOMIC_RELAXED); /* only a hint */

    uint64_t latest = __atomic_load_n(&self->latest, __ATOMIC_ACQUIRE);
    uint64_t patience = __atomic_load_n(&self->patience, __ATOMIC_RELAXED);

    if (latest && !self->gave_up)
        __atomic_store_n(&self->give_up_at, CT_MIN(ct_now() + patience, latest), __ATOMIC_RELAXED);
}

uint64_t ct_thread_progress(const struct ct_thread *thread)
{
    return __atomic_load_n(&thread->work_done, __ATOMIC_RELAXED);
}

struct ct_thread *ct_thread_self(void)
{
    return self;
}

bool ct_thread_lost_descriptors(const struct ct_thread *thread)
{
    if (ct_fd_is_ours(thread->hurry_bell))
        return false;
    if (!__atomic_exchange_n(&said_cut_off, true, __ATOMIC_RELAXED))
        ct_message(CT_LOST_DESCRIPTORS_MESSAGE);
    return true;
}

static void set_idle(bool idle)
{
    /* Pairs with the load in ct_thread_wait_until_idle(), which then sees all its work. */
    __atomic_store_n(&self->idle, idle, __ATOMIC_SEQ_CST);
}

void ct_thread_wait_until_idle(const struct ct_thread *thread)
{
    while (!__atomic_load_n(&thread->idle, __ATOMIC_SEQ_CST))
        poll(NULL, 0, 1);
}

/* For good: any number that it holds may now be a file of the host's. */
static void rest_if_cut_off(void)
{
    set_idle(false);
    if (!ct_thread_lost_descriptors(self))
        return;
    set_idle(true);
    for (;;)
        pause();
}

int ct_idle(struct pollfd *fds, size_t count, uint64_t deadline, const sigset_t *signals)
{
    uint64_t now = ct_now();
    struct timespec timeout = ct_timespec(deadline > now ? deadline - now : 0);

    if (self)
        set_idle(true);

    int ready = ppoll(fds, count, deadline == CT_NEVER ? NULL : &timeout, signals);

    if (self)
        rest_if_cut_off();
    return ready < 0 ? -errno : ready;
}

static int wait_unless_hurried(struct pollfd *all, size_t count, uint64_t deadline)
{
    for (;;) {
        uint64_t give_up_at = __atomic_load_n(&self->give_up_at, __ATOMIC_RELAXED);

        if (ct_now() >= give_up_at) {
            self->gave_up = true;
            return -ECANCELED;
        }

        int ready = ct_idle(all, count + 1, CT_MIN(deadline, give_up_at), NULL);

        if (ready > 0 && all[count].revents) {
            ct_wake_fd_clear(self->hurry_bell);
            ready--;
        }
        if (ready != 0 || ct_now() >= deadline)
            return ready;
    }
}

int ct_wait(struct pollfd *fds, size_t count, uint64_t deadline)
{
    struct pollfd all[CT_WAIT_MAX + 1];

    if (!self)
        return ct_idle(fds, count, deadline, NULL);
    if (count > CT_WAIT_MAX)
        return -EINVAL;
    for (size_t i = 0; i < count; i++)
        all[i] = (struct pollfd){.fd = fds[i].fd, .events = fds[i].events};
    all[count] = (struct pollfd){.fd = self->hurry_bell, .events = POLLIN};
    __atomic_store_n(&self->waiting_since, ct_now(), __ATOMIC_RELAXED);

    int ready = wait_unless_hurried(all, count, deadline);

    __atomic_store_n(&self->waiting_since, 0, __ATOMIC_RELAXED);
    for (size_t i = 0; i < count; i++)
        fds[i].revents = all[i].revents;
    return ready;
}

void ct_condition_init(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;

    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

bool ct_condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, uint64_t deadline)
{
    struct timespec until = ct_timespec(deadline);

    return pthread_cond_timedwait(condition, mutex, &until) == 0;
}
