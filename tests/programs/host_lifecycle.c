/* Calls init, shutdown and exit at awkward moments, while other threads record. */
#include <cactus_trace/cactus_trace.h>
#include <sys/time.h>

#include "programs/host.h"

static int done;
static bool with_restarts;
static long long spans;
static long long interruptions;

static void *record(void *name)
{
    if (name)
        REQUIRE(cactus_trace_thread_register(name, 0) == 0);
    while (!GET(done)) {
        CACTUS_TRACE_SCOPE("outer");
        for (int i = 0; i < 10; i++) {
            CACTUS_TRACE_SCOPE("inner");
        }
        ADD(spans, 10);
        nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
    }
    return NULL;
}

static void *call_exit(void *unused)
{
    (void)unused;
    exit(0);
}

static void exit_on_signal(int number)
{
    (void)number;
    exit(0); /* NOLINT(bugprone-signal-handler,cert-sig30-c): many programs do */
}

static void exit_while_recording(const char *how)
{
    skip_unless(!CT_THREAD_SANITIZER || !is(how, "handler"),
                "ThreadSanitizer forbids exit in a handler");
    REQUIRE(cactus_trace_init(NULL) == 0);
    pthread_detach(start(record, "registered"));
    pthread_detach(start(record, NULL));
    AWAIT(GET(spans) >= 1000);
    CACTUS_TRACE_BEGIN("open at exit");
    if (is(how, "thread"))
        join(start(call_exit, NULL));
    handle(SIGTERM, exit_on_signal);
    if (is(how, "handler"))
        raise(SIGTERM);
}

static void *outlive_main(void *main_thread)
{
    join(*(pthread_t *)main_thread);
    CACTUS_TRACE_SCOPE("after main");
    return NULL;
}

/* The process ends with its last thread, and the library's must not count. */
static void end_main_thread(const char *unused)
{
    static pthread_t main_thread;

    (void)unused;
    skip_unless(!CT_ANY_SANITIZER, "a sanitizer cannot follow the end of the main thread");
    REQUIRE(cactus_trace_init(NULL) == 0);
    main_thread = pthread_self();
    start(outlive_main, &main_thread);
    pthread_exit(NULL);
}

static void record_in_handler(int number)
{
    (void)number;
    CACTUS_TRACE_SCOPE("handler");
    ADD(interruptions, 1);
}

static void interrupt(const char *unused)
{
    (void)unused;
    REQUIRE(cactus_trace_init(NULL) == 0 && cactus_trace_thread_register("main", 0) == 0);
    handle(SIGALRM, record_in_handler);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, NULL);
    for (; GET(interruptions) < 50; spans++) {
        CACTUS_TRACE_SCOPE("loop");
    }
    handle(SIGALRM, SIG_IGN);
    report("spans", spans + GET(interruptions));
}

static void init_and_shut_down(int rounds)
{
    while (rounds--) {
        REQUIRE(cactus_trace_init(NULL) == 0 && cactus_trace_thread_register("main", 0) == 0);
        REQUIRE(cactus_trace_is_on());
        CACTUS_TRACE_INSTANT("round");
        CACTUS_TRACE_ASYNC_BEGIN("range", 1);
        CACTUS_TRACE_FLOW_BEGIN("flow", 1);
        CACTUS_TRACE_FIBER_ENTER("fiber", 1);
        CACTUS_TRACE_SCOPE_DYNAMIC("open");
        CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "%d to go", rounds);
        cactus_trace_shutdown();
    }
}

static void ignore_message(const char *message, void *context)
{
    (void)message, (void)context;
}

static void rounds(const char *unused)
{
    int descriptors = descriptor_count();
    int tids[LIST_MAX];
    pthread_t recorder = start(record, "recorder");

    (void)unused;
    cactus_trace_set_message_handler(ignore_message, NULL);
    AWAIT(GET(spans));
    init_and_shut_down(20);

    long long early = status_number(getpid(), "VmSize:");

    init_and_shut_down(CT_ANY_SANITIZER ? 50 : 1000);
    report("growth_kib", status_number(getpid(), "VmSize:") - early);
    ADD(done, 1);
    join(recorder);
    REQUIRE(descriptor_count() == descriptors);
    AWAIT(threads_named("cactus-", tids) == 0);
}

static int signal_self(void)
{
    sleep_ms(1);
    return kill(getpid(), SIGUSR1);
}

static int restart(void)
{
    sleep_ms(5);
    cactus_trace_shutdown();
    return cactus_trace_init(NULL);
}

static void *repeat(void *call)
{
    for (int i = 0; i < 40; i++) {
        int code = (*(int (**)(void))call)();

        REQUIRE(code == 0 || (code == -ESRCH && with_restarts));
        sleep_ms(i % 3);
    }
    return NULL;
}

static void race(const char *with)
{
    int (*calls[])(void) = {cactus_trace_start,
                            cactus_trace_stop,
                            cactus_trace_flush,
                            cactus_trace_start,
                            cactus_trace_stop,
                            signal_self,
                            restart};
    pthread_t threads[sizeof calls / sizeof *calls];

    with_restarts = is(with, "restarts");

    size_t count = sizeof calls / sizeof *calls - !with_restarts;

    handle(SIGUSR1, SIG_IGN); /* for the moments between shutdown and init */
    REQUIRE(cactus_trace_init(NULL) == 0);

    pthread_t recorders[] = {start(record, "registered"), start(record, NULL)};

    for (size_t i = 0; i < count; i++)
        threads[i] = start(repeat, (void *)&calls[i]);
    for (size_t i = 0; i < count; i++)
        join(threads[i]);
    ADD(done, 1);
    join(recorders[0]);
    join(recorders[1]);

    /* Discard a last signal that is still pending, and let the drain act on one that it has. */
    handle(SIGUSR1, SIG_IGN);
    REQUIRE(cactus_trace_flush() == 0 && cactus_trace_start() == 0);
    CACTUS_TRACE_INSTANT("still works");
    REQUIRE(cactus_trace_stop() == 0);
}

SCENARIOS({"exit", exit_while_recording}, {"end-main", end_main_thread}, {"interrupt", interrupt},
          {"rounds", rounds}, {"race", race})
