#include "collect/drain_thread.h"

#include "base/descriptor.h"
#include "base/time.h"
#include "base/wake_fd.h"
#include "record/registry.h"

struct request {
    ct_drain_request *function;
    void *argument;
    bool done;
    struct request *next;
};

/* The requests that wait for the drain thread. */
static struct request_queue {
    pthread_mutex_t mutex;
    pthread_cond_t done;
    struct request *first;
    bool running;
    bool stopping;
} queue = {PTHREAD_MUTEX_INITIALIZER, .done = PTHREAD_COND_INITIALIZER};

/* Once the thread has started, only it changes these. */
static struct {
    struct ct_thread thread;
    struct ct_drain *drain;
    ct_drain_request *on_wake;
    void *argument;
    sigset_t blocked; /* while it sleeps */
    uint64_t wake_by;
} self;

/*
 * Sequentially consistent, so that `wake_fd` is never closed during a write: a waker either reads
 * -1, or is counted in `wakers` before close_wake_fd() checks it.
 */
static int wake_fd = -1;
static unsigned wakers;

void ct_drain_thread_wake(void)
{
    __atomic_fetch_add(&wakers, 1, __ATOMIC_SEQ_CST);

    int fd = __atomic_load_n(&wake_fd, __ATOMIC_SEQ_CST);

    if (fd >= 0)
        ct_wake(fd);
    __atomic_fetch_sub(&wakers, 1, __ATOMIC_SEQ_CST);
}

/* Atomic and relaxed: the write to `wake_fd` orders it. */
static bool is_hurried;

void ct_drain_thread_hurry(void)
{
    if (!__atomic_exchange_n(&is_hurried, true, __ATOMIC_RELAXED))
        ct_drain_thread_wake();
}

static void close_wake_fd(void)
{
    int fd = __atomic_exchange_n(&wake_fd, -1, __ATOMIC_SEQ_CST);

    while (__atomic_load_n(&wakers, __ATOMIC_SEQ_CST))
        ct_idle(NULL, 0, ct_now() + CT_MS, NULL);
    ct_fd_close(&fd);
}

void ct_drain_thread_listen(int signal_number)
{
    sigfillset(&self.blocked);
    if (signal_number)
        sigdelset(&self.blocked, signal_number);
}

void ct_drain_thread_wake_by(uint64_t deadline)
{
    self.wake_by = CT_MIN(self.wake_by, deadline);
}

/* Runs at most one, so that requests cannot hold up the passes. False once the thread is to end. */
static bool run_request(bool *more)
{
    pthread_mutex_lock(&queue.mutex);

    struct request *request = queue.first;

    if (request) {
        queue.first = request->next;
        pthread_mutex_unlock(&queue.mutex);
        request->function(self.drain, request->argument);
        pthread_mutex_lock(&queue.mutex);
        request->done = true;
        pthread_cond_broadcast(&queue.done);
    }
    *more = queue.first != NULL;

    bool running = queue.running = *more || !queue.stopping;

    pthread_mutex_unlock(&queue.mutex);
    return running;
}

static void loop(void *unused)
{
    struct pollfd wake = {.fd = __atomic_load_n(&wake_fd, __ATOMIC_SEQ_CST), .events = POLLIN};
    uint64_t next_pass = 0;
    bool more;

    (void)unused;
    while (run_request(&more)) {
        self.wake_by = CT_NEVER;
        self.on_wake(self.drain, self.argument);

        const uint64_t now = ct_now();
        const bool hurried = __atomic_exchange_n(&is_hurried, false, __ATOMIC_RELAXED);

        if (!ct_drain_is_open(self.drain))
            next_pass = CT_NEVER;
        else if (next_pass == CT_NEVER || now >= next_pass || hurried)
            next_pass = now + ct_drain_pass(self.drain);
        if (ct_idle(&wake, 1, more ? 0 : CT_MIN(next_pass, self.wake_by), &self.blocked) > 0)
            ct_wake_fd_clear(wake.fd);
    }
    ct_registry_stop_visiting();
}

int ct_drain_thread_start(struct ct_drain *drain, ct_drain_request *on_wake, void *argument,
                          struct ct_error *error)
{
    int fd = ct_wake_fd_open();

    if (fd < 0)
        return CT_FAIL_ERRNO(error, "cannot start the drain");
    __atomic_store_n(&wake_fd, fd, __ATOMIC_SEQ_CST);
    self.drain = drain;
    self.on_wake = on_wake;
    self.argument = argument;
    ct_drain_thread_listen(0);
    pthread_mutex_lock(&queue.mutex);

    int code = ct_thread_start(&self.thread, "cactus-drain", loop, NULL, error);

    queue.running = code == 0;
    queue.stopping = false;
    pthread_mutex_unlock(&queue.mutex);
    if (code)
        close_wake_fd();
    return code;
}

void ct_drain_thread_stop(void)
{
    pthread_mutex_lock(&queue.mutex);
    queue.stopping = true;
    pthread_mutex_unlock(&queue.mutex);
    ct_drain_thread_wake();
    ct_thread_join(&self.thread, CT_NEVER);
    close_wake_fd();
}

bool ct_drain_thread_lost_descriptors(void)
{
    return __atomic_load_n(&wake_fd, __ATOMIC_SEQ_CST) >= 0 &&
           ct_thread_lost_descriptors(&self.thread);
}

void ct_drain_thread_run(ct_drain_request *function, void *argument)
{
    struct request request = {.function = function, .argument = argument};
    struct request **link = &queue.first;

    pthread_mutex_lock(&queue.mutex);
    if (queue.running && !ct_fd_is_ours(self.thread.cancel_fd)) {
        /* The host has closed the descriptors, so the thread cannot be woken. Let it go idle. */
        pthread_mutex_unlock(&queue.mutex);
        ct_thread_wait_until_idle(&self.thread);
        pthread_mutex_lock(&queue.mutex);
        queue.running = false;
    }
    if (queue.running) {
        while (*link)
            link = &(*link)->next;
        *link = &request;
        ct_drain_thread_wake();
        while (!request.done)
            pthread_cond_wait(&queue.done, &queue.mutex);
    } else {
        function(NULL, argument);
    }
    pthread_mutex_unlock(&queue.mutex);
}

static void catch_up(struct ct_drain *drain, void *unused)
{
    (void)unused;
    if (drain)
        ct_drain_catch_up(drain);
}

void ct_drain_thread_catch_up(void)
{
    ct_drain_thread_run(catch_up, NULL);
}

static void flush(struct ct_drain *drain, void *unused)
{
    (void)unused;
    if (drain)
        ct_drain_flush(drain);
}

void ct_drain_thread_flush(void)
{
    ct_drain_thread_run(flush, NULL);
}

void ct_drain_thread_forget(void)
{
    queue = (struct request_queue){PTHREAD_MUTEX_INITIALIZER, .done = PTHREAD_COND_INITIALIZER};
    wake_fd = -1;
    wakers = 0;
}
