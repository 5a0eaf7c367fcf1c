#include "collect/drain_thread.h"

#include "base/descriptor.h"
#include "base/time.h"

struct request {
    ct_drain_request *errand;
    void *argument;
    bool done;
    struct request *next;
};

#define MAILBOX_INIT                                                                               \
    {                                                                                              \
        .mutex = PTHREAD_MUTEX_INITIALIZER, .done = PTHREAD_COND_INITIALIZER                       \
    }

static struct mailbox {
    pthread_mutex_t mutex;
    pthread_cond_t done;
    struct request *first;
    bool running;
    bool stopping;
} mailbox = MAILBOX_INIT;

static struct {
    struct ct_thread thread;
    struct ct_drain *drain;
    ct_drain_request *on_wake;
    void *argument;
    sigset_t blocked;
    uint64_t wake_by;
} self;

/* Both sequentially consistent: either a ringer sees -1, or the closer sees the ringer. */
static int bell = -1;
static unsigned ringers;

void ct_drain_thread_wake(void)
{
    __atomic_fetch_add(&ringers, 1, __ATOMIC_SEQ_CST);

    int fd = __atomic_load_n(&bell, __ATOMIC_SEQ_CST);

    if (fd >= 0)
        ct_wake(fd);
    __atomic_fetch_sub(&ringers, 1, __ATOMIC_SEQ_CST);
}

static void close_bell(void)
{
    int fd = __atomic_exchange_n(&bell, -1, __ATOMIC_SEQ_CST);

    while (__atomic_load_n(&ringers, __ATOMIC_SEQ_CST))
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

/* Runs one, if there is one, so that errands cannot starve the rings. False once it is to stop. */
static bool run_errand(bool *more)
{
    pthread_mutex_lock(&mailbox.mutex);

    struct request *request = mailbox.first;

    if (request) {
        mailbox.first = request->next;
        pthread_mutex_unlock(&mailbox.mutex);
        request->errand(self.drain, request->argument);
        pthread_mutex_lock(&mailbox.mutex);
        request->done = true;
        pthread_cond_broadcast(&mailbox.done);
    }
    *more = mailbox.first != NULL;

    bool running = mailbox.running = *more || !mailbox.stopping;

    pthread_mutex_unlock(&mailbox.mutex);
    return running;
}

static void loop(void *unused)
{
    struct pollfd wake = {.fd = __atomic_load_n(&bell, __ATOMIC_SEQ_CST), .events = POLLIN};
    uint64_t next_pass = 0;
    bool more;

    (void)unused;
    while (run_errand(&more)) {
        self.wake_by = CT_NEVER;
        self.on_wake(self.drain, self.argument);

        uint64_t now = ct_now();

        if (!ct_drain_is_open(self.drain))
            next_pass = CT_NEVER;
        else if (next_pass == CT_NEVER || now >= next_pass)
            next_pass = now + ct_drain_pass(self.drain);
        if (ct_idle(&wake, 1, more ? 0 : CT_MIN(next_pass, self.wake_by), &self.blocked) > 0)
            ct_wake_fd_clear(wake.fd);
    }
}

int ct_drain_thread_start(struct ct_drain *drain, ct_drain_request *on_wake, void *argument,
                          struct ct_error *error)
{
    int fd = ct_wake_fd_open();

    if (fd < 0)
        return CT_FAIL_ERRNO(error, "cannot start the drain");
    __atomic_store_n(&bell, fd, __ATOMIC_SEQ_CST);
    self.drain = drain;
    self.on_wake = on_wake;
    self.argument = argument;
    ct_drain_thread_listen(0);
    pthread_mutex_lock(&mailbox.mutex);

    int code = ct_thread_start(&self.thread, "cactus-drain", loop, NULL, error);

    mailbox.running = code == 0;
    mailbox.stopping = false;
    pthread_mutex_unlock(&mailbox.mutex);
    if (code)
        close_bell();
    return code;
}

void ct_drain_thread_stop(void)
{
    pthread_mutex_lock(&mailbox.mutex);
    mailbox.stopping = true;
    pthread_mutex_unlock(&mailbox.mutex);
    ct_drain_thread_wake();
    ct_thread_join(&self.thread, CT_NEVER);
    close_bell();
}

bool ct_drain_thread_lost_descriptors(void)
{
    return __atomic_load_n(&bell, __ATOMIC_SEQ_CST) >= 0 &&
           ct_thread_lost_descriptors(&self.thread);
}

void ct_drain_thread_run(ct_drain_request *errand, void *argument)
{
    struct request request = {.errand = errand, .argument = argument};
    struct request **link = &mailbox.first;

    pthread_mutex_lock(&mailbox.mutex);
    if (mailbox.running && !ct_fd_is_ours(self.thread.hurry_bell)) {
        pthread_mutex_unlock(&mailbox.mutex);
        ct_thread_wait_until_idle(&self.thread);
        pthread_mutex_lock(&mailbox.mutex);
        mailbox.running = false;
    }
    if (mailbox.running) {
        while (*link)
            link = &(*link)->next;
        *link = &request;
        ct_drain_thread_wake();
        while (!request.done)
            pthread_cond_wait(&mailbox.done, &mailbox.mutex);
    } else {
        errand(NULL, argument);
    }
    pthread_mutex_unlock(&mailbox.mutex);
}

static void sweep(struct ct_drain *drain, void *unused)
{
    (void)unused;
    if (drain)
        ct_drain_catch_up(drain);
}

void ct_drain_thread_catch_up(void)
{
    ct_drain_thread_run(sweep, NULL);
}

void ct_drain_thread_forget(void)
{
    mailbox = (struct mailbox)MAILBOX_INIT;
    bell = -1;
    ringers = 0;
}
