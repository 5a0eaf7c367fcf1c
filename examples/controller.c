/*
 * A 1 kHz position controller for a simulated motor. Every 20 ms it asks a planner thread for a new
 * set point, and now and then a sensor read is slow: find that tick in the trace.
 *
 * usage: controller [SECONDS]     It runs until SIGINT or SIGTERM if no time is given.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#define CACTUS_TRACE_CATEGORY "control"
#include <cactus_trace/cactus_trace.h>
#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define PERIOD_NS 1000000
#define BUDGET_NS 500000
#define TICKS_PER_PLAN 20
#define TICKS_PER_SLOW_READ 700
#define QUEUE_SIZE 16

struct job {
    uint64_t flow;
    double time;
    double set_point;
};

/* One thread pushes and one pops, so neither ever waits for the other. */
struct queue {
    struct job jobs[QUEUE_SIZE];
    atomic_uint pushed;
    atomic_uint popped;
};

struct motor {
    double position;
    double velocity;
    double set_point;
};

static struct queue requests, plans;
static sem_t planner_wake;
static atomic_bool stopping;

static bool push(struct queue *queue, struct job job)
{
    unsigned pushed = atomic_load(&queue->pushed);

    if (pushed - atomic_load(&queue->popped) == QUEUE_SIZE)
        return false;
    queue->jobs[pushed % QUEUE_SIZE] = job;
    atomic_store(&queue->pushed, pushed + 1);
    return true;
}

static bool pop(struct queue *queue, struct job *job)
{
    unsigned popped = atomic_load(&queue->popped);

    if (popped == atomic_load(&queue->pushed))
        return false;
    *job = queue->jobs[popped % QUEUE_SIZE];
    atomic_store(&queue->popped, popped + 1);
    return true;
}

static int64_t now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Spins, in place of real computation or a wait on a bus. */
static void work(int64_t microseconds)
{
    for (int64_t until = now_ns() + microseconds * 1000; now_ns() < until;)
        continue;
}

static void *planner(void *unused)
{
    struct job job;

    (void)unused;
    cactus_trace_thread_register("planner", 0);
    while (!atomic_load(&stopping)) {
        if (sem_wait(&planner_wake) != 0 || !pop(&requests, &job))
            continue;

        CACTUS_TRACE_SCOPE("make plan");
        CACTUS_TRACE_FLOW_STEP("planning", job.flow);
        CACTUS_TRACE_BEGIN("search");
        work(1100);
        CACTUS_TRACE_NEXT("smooth");
        work(400);
        job.set_point = sin(2 * job.time);
        CACTUS_TRACE_END();
        CACTUS_TRACE_FLOW_STEP("planned", job.flow);
        push(&plans, job);
    }
    return NULL;
}

static void sense(struct motor *motor, long tick)
{
    motor->position += motor->velocity * PERIOD_NS * 1e-9;
    work(40);
    if (tick % TICKS_PER_SLOW_READ == TICKS_PER_SLOW_READ - 1) {
        CACTUS_TRACE_SCOPE("retry encoder");
        CACTUS_TRACE_LOG(CACTUS_TRACE_WARN, "encoder checksum failed at tick %ld", tick);
        work(600);
    }
}

static void plan(struct motor *motor, long tick)
{
    struct job job;

    while (pop(&plans, &job)) {
        CACTUS_TRACE_FLOW_END("use plan", job.flow);
        motor->set_point = job.set_point;
    }
    work(60);
    if (tick % TICKS_PER_PLAN == 0) {
        job = (struct job){cactus_trace_flow_id(), (double)tick * PERIOD_NS * 1e-9, 0};
        CACTUS_TRACE_FLOW_BEGIN("request plan", job.flow);
        if (push(&requests, job))
            sem_post(&planner_wake);
    }
}

static void act(struct motor *motor)
{
    double error = motor->set_point - motor->position;
    double torque = 400 * error - 40 * motor->velocity;

    motor->velocity += torque * PERIOD_NS * 1e-9;
    CACTUS_TRACE_COUNTER("error", error);
    work(30);
}

static void tick(struct motor *motor, long number, int64_t release)
{
    CACTUS_TRACE_SCOPE_DEADLINE("tick", release, BUDGET_NS);
    CACTUS_TRACE_BEGIN("sense");
    sense(motor, number);
    CACTUS_TRACE_NEXT("plan");
    plan(motor, number);
    CACTUS_TRACE_NEXT("act");
    act(motor);
    CACTUS_TRACE_END();
}

static void become_real_time(void)
{
    const struct sched_param priority = {.sched_priority = 80};

    if (mlockall(MCL_CURRENT | MCL_FUTURE) != 0)
        puts("controller: memory is not locked (that needs a higher ulimit -l)");
    if (pthread_setschedparam(pthread_self(), SCHED_FIFO, &priority) != 0)
        puts("controller: running at ordinary priority (SCHED_FIFO needs ulimit -r 80)");
}

static void stop(int number)
{
    (void)number;
    atomic_store(&stopping, true);
}

int main(int argc, char **argv)
{
    char *end = NULL;
    double seconds = argc > 1 ? strtod(argv[1], &end) : HUGE_VAL;
    struct motor motor = {0};
    pthread_t planner_thread;

    if (argc > 2 || !(seconds > 0) || (end && *end)) {
        fputs("usage: controller [SECONDS]\n", stderr);
        return 2;
    }
    signal(SIGINT, stop);
    signal(SIGTERM, stop);
    cactus_trace_init(NULL); /* on failure it prints why, and the program runs untraced */
    cactus_trace_thread_register("control", 0);
    sem_init(&planner_wake, 0, 0);
    if (pthread_create(&planner_thread, NULL, planner, NULL) != 0)
        return 1;
    become_real_time();
    printf("controller: running as process %d\n", (int)getpid());
    fflush(stdout);

    int64_t release = now_ns();

    for (long number = 0; !atomic_load(&stopping) && (double)number < seconds * 1000; number++) {
        release += PERIOD_NS;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
                        &(struct timespec){release / 1000000000, (long)(release % 1000000000)},
                        NULL);
        CACTUS_TRACE_FRAME("control");
        tick(&motor, number, release);
    }
    atomic_store(&stopping, true);
    sem_post(&planner_wake);
    pthread_join(planner_thread, NULL);
    return 0;
}
