/* Records into outputs that the test has broken. SIGPIPE and SIGXFSZ would kill it. */
#include <cactus_trace/cactus_trace.h>
#include <poll.h>

#include "programs/host.h"
#include "support/random.h"

#define SPANS 30000

static int held;

/* Plain spans pack too well to fill a queue, and random arguments do not. */
static void record(int arguments)
{
    struct ct_prng random = {1};

    for (int i = 0; i < SPANS; i++) {
        CACTUS_TRACE_SCOPE("span");
        for (int j = 0; j < arguments; j++)
            CACTUS_TRACE_ARG("noise", (int64_t)ct_prng_next(&random));
    }
}

/* Records once a byte comes on stdin, and shuts down when stdin is closed. */
static void burst(const char *then)
{
    REQUIRE(cactus_trace_init(NULL) == 0 && cactus_trace_thread_register("main", 0) == 0);
    report("spans", SPANS);
    getchar();
    record(is(then, "noisy") ? 4 : 0);
    CACTUS_TRACE_INSTANT("last");
    if (is(then, "flush"))
        report("flush", cactus_trace_flush());
    while (getchar() != EOF)
        continue;

    uint64_t began = now();

    cactus_trace_shutdown();
    report("shutdown_ms", (long long)((now() - began) / MS));
}

static void stop(const char *unused)
{
    (void)unused;
    REQUIRE(cactus_trace_init(NULL) == 0);
    CACTUS_TRACE_INSTANT("first");
    report("stop", cactus_trace_stop());
    dprintf(STDOUT_FILENO, "%s\n", cactus_trace_error());

    /* A second file, which is completed at exit. */
    REQUIRE(cactus_trace_start() == 0);
    CACTUS_TRACE_INSTANT("second");
}

static void hold(int number)
{
    (void)number;
    ADD(held, 1);
    while (GET(held))
        sleep_ms(1);
}

/* Only the drain thread takes SIGUSR1 here, so the handler keeps it from running. */
static void starve(const char *unused)
{
    (void)unused;
    REQUIRE(cactus_trace_init(NULL) == 0 && cactus_trace_thread_register("main", 0) == 0);
    handle(SIGUSR1, hold);
    kill(getpid(), SIGUSR1);
    AWAIT(GET(held));
    record(0);
    ADD(held, -1);
    REQUIRE(cactus_trace_flush() == 0);
    CACTUS_TRACE_INSTANT("last");
    report("spans", SPANS);
}

/* Each of these prints a message, some on this thread. */
static void lose_stderr(const char *unused)
{
    int ends[2];

    (void)unused;
    REQUIRE(pipe2(ends, O_CLOEXEC) == 0 && dup2(ends[1], STDERR_FILENO) >= 0);
    close(ends[0]);
    REQUIRE(cactus_trace_init(&(struct cactus_trace_options){0}) == -EINVAL);
    REQUIRE(cactus_trace_init(NULL) == 0);
    CACTUS_TRACE_LOG(CACTUS_TRACE_ERROR, "last");
}

/* A span each millisecond, until stdin is closed. */
static void tick(const char *unused)
{
    long long spans = 0;
    char byte;

    (void)unused;
    REQUIRE(cactus_trace_init(NULL) == 0 && cactus_trace_thread_register("main", 0) == 0);
    report("ready", 1);
    do {
        CACTUS_TRACE_SCOPE("span");
        spans++;
    } while (poll(&(struct pollfd){.events = POLLIN}, 1, 1) == 0 || read(0, &byte, 1) > 0);
    report("spans", spans);
}

SCENARIOS({"tick", tick}, {"burst", burst}, {"stop", stop}, {"starve", starve},
          {"stderr", lose_stderr})
