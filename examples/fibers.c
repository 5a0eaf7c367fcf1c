/*
 * Six ucontext fibers that three threads take turns to run. Each "download" is one span on its
 * fiber's track, though it yields and moves between threads.
 *
 * Run it with CACTUS_TRACE_OUTPUT=fibers.json.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <cactus_trace/cactus_trace.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <ucontext.h>

#define THREADS 3
#define FIBERS 6
#define CHUNKS 4

struct fiber {
    ucontext_t context;
    ucontext_t *scheduler; /* where it yields to: the context of the thread that is running it */
    bool done;
    _Alignas(16) char stack[256 * 1024];
};

static struct fiber fibers[FIBERS];

/* The numbers of the fibers that wait for a thread. */
static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
static int queue[FIBERS];
static unsigned queued, taken;

static void put_in_queue(int number)
{
    pthread_mutex_lock(&queue_lock);
    queue[queued++ % FIBERS] = number;
    pthread_mutex_unlock(&queue_lock);
}

static int take_from_queue(void)
{
    pthread_mutex_lock(&queue_lock);
    int number = taken < queued ? queue[taken++ % FIBERS] : -1;
    pthread_mutex_unlock(&queue_lock);
    return number;
}

static void download(int number)
{
    CACTUS_TRACE_SCOPE("download");
    CACTUS_TRACE_ARG("file", number);
    for (int chunk = 0; chunk < CHUNKS; chunk++) {
        CACTUS_TRACE_BEGIN("read chunk");
        nanosleep(&(struct timespec){.tv_nsec = 100000L * (2 + number)}, NULL);
        CACTUS_TRACE_END();
        swapcontext(&fibers[number].context, fibers[number].scheduler);
    }
}

static void run_fiber(int number)
{
    download(number);
    fibers[number].done = true;
    setcontext(fibers[number].scheduler);
}

static void *worker(void *name)
{
    ucontext_t scheduler;

    cactus_trace_thread_register(name, 0);
    for (int number; (number = take_from_queue()) >= 0;) {
        fibers[number].scheduler = &scheduler;
        CACTUS_TRACE_FIBER_ENTER("downloader", (uint64_t)number);
        swapcontext(&scheduler, &fibers[number].context);
        CACTUS_TRACE_FIBER_LEAVE();
        fibers[number].scheduler = NULL;
        if (!fibers[number].done)
            put_in_queue(number);
    }
    return NULL;
}

static void create_fiber(int number)
{
    ucontext_t *context = &fibers[number].context;

    getcontext(context);
    context->uc_stack.ss_sp = fibers[number].stack;
    context->uc_stack.ss_size = sizeof fibers[number].stack;
    makecontext(context, (void (*)(void))run_fiber, 1, number);
    put_in_queue(number);
}

int main(void)
{
    static char names[THREADS][16];
    pthread_t threads[THREADS];

    cactus_trace_init(NULL);
    for (int i = 0; i < FIBERS; i++)
        create_fiber(i);
    for (int i = 0; i < THREADS; i++) {
        snprintf(names[i], sizeof names[i], "worker %d", i + 1);
        if (pthread_create(&threads[i], NULL, worker, names[i]) != 0)
            return 1;
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
