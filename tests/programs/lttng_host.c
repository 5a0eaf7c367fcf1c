/* A program that is traced into LTTng. Its argument picks what it does; see main. */
#include <cactus_trace/cactus_trace.h>
#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORKERS 3
#define JOBS 5000

static void start(void)
{
    if (cactus_trace_init(NULL) != 0) {
        printf("%s\n", cactus_trace_error());
        exit(2);
    }
}

static void *work(void *name)
{
    cactus_trace_thread_register(name, 0);
    for (int i = 1; i <= JOBS; i++) {
        CACTUS_TRACE_SCOPE("job");
        CACTUS_TRACE_COUNTER("done", i);
    }
    return NULL;
}

/* Does not shut down, so exit() has to complete the trace. */
static void run_workers(void)
{
    static char names[WORKERS][8] = {"one", "two", "three"};
    pthread_t threads[WORKERS];

    start();
    for (int i = 0; i < WORKERS; i++)
        if (pthread_create(&threads[i], NULL, work, names[i]) != 0)
            exit(1);
    for (int i = 0; i < WORKERS; i++)
        pthread_join(threads[i], NULL);
    CACTUS_TRACE_BEGIN("exit");
}

static void run_twice(void)
{
    for (int run = 1; run <= 2; run++) {
        start();
        CACTUS_TRACE_COUNTER("run", run);
        cactus_trace_shutdown();
    }
}

/* Prints its pid once its thread_name has been fired, and then records until its input ends. */
static void run_loop(void)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};

    start();
    cactus_trace_thread_register("control", 0);
    CACTUS_TRACE_INSTANT("early");
    cactus_trace_flush();
    printf("%d\n", getpid());
    fflush(stdout);
    while (poll(&input, 1, 10) == 0)
        CACTUS_TRACE_INSTANT("tick");
    CACTUS_TRACE_INSTANT("last");
}

/* Any policy but the ordinary one is inherited just as a real-time one is. */
static void leave_ordinary_priority(void)
{
    if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){.sched_priority = 1}) != 0 &&
        sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0}) != 0)
        exit(1);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";

    /* The plugin must be found even if the library was loaded by a relative name. */
    if (chdir("/") != 0)
        return 1;
    if (strcmp(mode, "workers") == 0) {
        run_workers();
    } else if (strcmp(mode, "loop") == 0) {
        run_loop();
    } else if (strcmp(mode, "real-time") == 0) {
        leave_ordinary_priority();
        run_loop();
    } else if (strcmp(mode, "constructor") == 0) {
        if (!dlopen(argv[2], RTLD_NOW))
            return 1;
        run_twice();
    } else {
        run_twice();
    }
    return 0;
}
