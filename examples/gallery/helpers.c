/* The other threads of the gallery's program. None of them knows of the tracer. */
#include <sched.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "gallery.h"

struct helper {
    const char *name;
    int priority;
    void (*job)(void);
    sem_t asked;
};

static sem_t reached;

void share_one_cpu(void)
{
    cpu_set_t one;

    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
}

void set_priority(int priority)
{
    if (pthread_setschedparam(pthread_self(), SCHED_FIFO, &(struct sched_param){10 + priority}) !=
            0 &&
        priority == 0)
        setpriority(PRIO_PROCESS, (id_t)gettid(), 19);
}

void helper_sleep_until(int64_t time)
{
    const int64_t left = time - now_ns();

    if (left > 0)
        usleep((useconds_t)(left / US));
}

void helper_reached(void)
{
    sem_post(&reached);
}

void await_helper(void)
{
    sem_wait(&reached);
}

static void *run_helper(void *argument)
{
    struct helper *helper = argument;

    pthread_setname_np(pthread_self(), helper->name);
    set_priority(helper->priority);
    helper_reached();
    while (sem_wait(&helper->asked) == 0)
        helper->job();
    return NULL;
}

struct helper *helper_start(const char *name, int priority, void (*job)(void))
{
    static struct helper helpers[4];
    static size_t count;
    struct helper *helper = &helpers[count++];
    pthread_t thread;

    *helper = (struct helper){name, priority, .job = job};
    if (count == 1)
        sem_init(&reached, 0, 0);
    sem_init(&helper->asked, 0, 0);
    if (pthread_create(&thread, NULL, run_helper, helper) != 0)
        exit(1);
    pthread_detach(thread);
    await_helper();
    return helper;
}

void helper_ask(struct helper *helper)
{
    sem_post(&helper->asked);
}
