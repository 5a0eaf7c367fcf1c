#include "base/thread.h"

#include <link.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/affinity.h"
#include "base/text.h"
#include "base/time.h"
#include "base/wake_fd.h"

#define STACK_BYTES (128 * CT_KIB) /* small, since mlockall makes all of it resident */

static CT_THREAD_LOCAL struct ct_thread *self;

/* Both atomic and relaxed: they guard no other data. */
static unsigned running;
static bool reported_lost_descriptors;

static void *thread_main(void *argument)
{
    self = argument;
    pthread_mutex_lock(&self->lock); /* waits until create() has set the affinity */
    pthread_mutex_unlock(&self->lock);
    pthread_setname_np(pthread_self(), self->name);
    if (getpriority(PRIO_PROCESS, 0) < 0)
        setpriority(PRIO_PROCESS, 0, 0);
    __atomic_fetch_add(&running, 1, __ATOMIC_RELAXED);
    self->run(self->argument);
    __atomic_fetch_sub(&running, 1, __ATOMIC_RELAXED);
    pthread_mutex_lock(&self->lock);
    self->has_finished = true;
    pthread_cond_signal(&self->finished);
    pthread_mutex_unlock(&self->lock);
    return NULL;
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

/* pthread_create() with the attributes that thread.h promises. */
static int create(struct ct_thread *thread)
{
    size_t stack = STACK_BYTES;
    pthread_attr_t attributes;
    sigset_t all, previous;
    cpu_set_t cores = {0};

    dl_iterate_phdr(add_tls_size, &stack);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, CT_ROUND_UP(stack, 4 * CT_KIB));
    /* A library thread already has the right priority and cores to pass on. */
    if (!self) {
        ct_affinity_for_library_threads(&cores);
        pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
        pthread_attr_setschedpolicy(&attributes, SCHED_OTHER);
        pthread_attr_setschedparam(&attributes, &(struct sched_param){0});
    }
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pthread_mutex_lock(&thread->lock);

    int code = pthread_create(&thread->handle, &attributes, thread_main, thread);

    /* A caller under SCHED_IDLE, or in a sandbox, may not choose the policy. */
    if (code == EPERM) {
        pthread_attr_setinheritsched(&attributes, PTHREAD_INHERIT_SCHED);
        code = pthread_create(&thread->handle, &attributes, thread_main, thread);
    }
    /* musl has no attribute for this. If a cpuset forbids those cores, the thread keeps ours. */
    if (code == 0 && !self)
        pthread_setaffinity_np(thread->handle, sizeof cores, &cores);
    pthread_mutex_unlock(&thread->lock);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    return code;
}

void ct_condition_init(pthread_cond_t *condition)
{
    pthread_condattr_t monotonic;

    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &monotonic);
    pthread_condattr_destroy(&monotonic);
}

int ct_thread_start(struct ct_thread *thread, const char *name, void (*run)(void *), void *argument,
                    struct ct_error *error)
{
    *thread = (struct ct_thread){
        .lock = PTHREAD_MUTEX_INITIALIZER, .cancel_at = CT_NEVER, .run = run, .argument = argument};
    ct_text_set(thread->name, sizeof thread->name, name);
    ct_condition_init(&thread->finished);
    thread->cancel_fd = ct_wake_fd_open();
    if (thread->cancel_fd >= 0 && (errno = create(thread)) == 0)
        return 0;
    ct_fd_close(&thread->cancel_fd);
    return CT_FAIL_ERRNO(error, "cannot start the thread %s", name);
}

/* Not pthread_clockjoin_np(): musl lacks it, and ThreadSanitizer does not see it join. */
bool ct_thread_join(struct ct_thread *thread, uint64_t deadline)
{
    struct timespec until = ct_timespec(deadline);
    int code = 0;

    pthread_mutex_lock(&thread->lock);
    while (!thread->has_finished && code == 0)
        code = pthread_cond_timedwait(&thread->finished, &thread->lock, &until);

    const bool has_finished = thread->has_finished;

    pthread_mutex_unlock(&thread->lock);
    if (!has_finished)
        return false;
    pthread_join(thread->handle, NULL);
    ct_fd_close(&thread->cancel_fd);
    return true;
}

struct ct_thread *ct_thread_self(void)
{
    return self;
}

unsigned ct_thread_count(void)
{
    return __atomic_load_n(&running, __ATOMIC_RELAXED);
}

void ct_threads_forget(void)
{
    running = 0;
    reported_lost_descriptors = false;
}

bool ct_thread_lost_descriptors(const struct ct_thread *thread)
{
    if (ct_fd_is_ours(thread->cancel_fd))
        return false;
    if (!__atomic_exchange_n(&reported_lost_descriptors, true, __ATOMIC_RELAXED))
        ct_message(CT_LOST_DESCRIPTORS_MESSAGE);
    return true;
}

static void set_idle(bool idle)
{
    /* Pairs with the load in ct_thread_wait_until_idle(), which then sees all the thread's work. */
    __atomic_store_n(&self->idle, idle, __ATOMIC_SEQ_CST);
}

void ct_thread_wait_until_idle(const struct ct_thread *thread)
{
    while (!__atomic_load_n(&thread->idle, __ATOMIC_SEQ_CST))
        poll(NULL, 0, 1);
}

int ct_idle(struct pollfd *fds, size_t count, uint64_t deadline, const sigset_t *signals)
{
    uint64_t now = ct_now();
    struct timespec timeout = ct_timespec(deadline > now ? deadline - now : 0);

    if (self)
        set_idle(true);

    int ready = ppoll(fds, count, deadline == CT_NEVER ? NULL : &timeout, signals);

    if (self)
        set_idle(false);
    if (self && ct_thread_lost_descriptors(self)) {
        /* Sleep for ever: any number that the thread holds may now be a file of the host's. */
        set_idle(true);
        for (;;)
            pause();
    }
    return ready < 0 ? -errno : ready;
}

/* `fds[count]` is the thread's own cancel_fd. */
static int wait_until_cancelled(struct pollfd *fds, size_t count, uint64_t deadline)
{
    for (;;) {
        uint64_t cancel_at = __atomic_load_n(&self->cancel_at, __ATOMIC_RELAXED);

        if (ct_now() >= cancel_at) {
            self->cancelled = true;
            return -ECANCELED;
        }

        int ready = ct_idle(fds, count + 1, CT_MIN(deadline, cancel_at), NULL);

        if (ready > 0 && fds[count].revents) {
            ct_wake_fd_clear(self->cancel_fd);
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
    all[count] = (struct pollfd){.fd = self->cancel_fd, .events = POLLIN};
    __atomic_store_n(&self->waiting_since, ct_now(), __ATOMIC_RELAXED);

    int ready = wait_until_cancelled(all, count, deadline);

    __atomic_store_n(&self->waiting_since, 0, __ATOMIC_RELAXED);
    for (size_t i = 0; i < count; i++)
        fds[i].revents = all[i].revents;
    return ready;
}

uint64_t ct_thread_wait_time(const struct ct_thread *thread)
{
    uint64_t since = __atomic_load_n(&thread->waiting_since, __ATOMIC_RELAXED); /* only a hint */

    return since ? ct_now() - since : 0;
}

void ct_thread_cancel_waits(struct ct_thread *thread, uint64_t timeout, uint64_t latest)
{
    /* Relaxed, like its load in wait_until_cancelled(): the eventfd orders the two. */
    __atomic_store_n(&thread->cancel_at, CT_MIN(ct_now() + timeout, latest), __ATOMIC_RELAXED);
    __atomic_store_n(&thread->stall_timeout, timeout, __ATOMIC_RELAXED);
    /* Pairs with the acquire in ct_thread_note_progress(), which must come after both stores. */
    __atomic_store_n(&thread->cancel_at_latest, latest, __ATOMIC_RELEASE);
    ct_wake(thread->cancel_fd);
}

void ct_thread_note_progress(void)
{
    if (!self)
        return;
    __atomic_fetch_add(&self->progress, 1, __ATOMIC_RELAXED); /* only a hint */

    /* Pairs with the release in ct_thread_cancel_waits(). */
    uint64_t latest = __atomic_load_n(&self->cancel_at_latest, __ATOMIC_ACQUIRE);
    uint64_t timeout = __atomic_load_n(&self->stall_timeout, __ATOMIC_RELAXED);

    if (latest && !self->cancelled)
        __atomic_store_n(&self->cancel_at, CT_MIN(ct_now() + timeout, latest), __ATOMIC_RELAXED);
}

uint64_t ct_thread_progress(const struct ct_thread *thread)
{
    return __atomic_load_n(&thread->progress, __ATOMIC_RELAXED);
}
