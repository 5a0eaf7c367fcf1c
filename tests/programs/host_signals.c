/* A loop that is toggled from outside, and programs with their own use for SIGUSR1. */
#include <cactus_trace/cactus_trace.h>
#include <poll.h>
#include <sys/signalfd.h>

#include "programs/host.h"

static int handled;

static bool input_has_ended(void)
{
    return poll(&(struct pollfd){.fd = STDIN_FILENO}, 1, 0) == 1;
}

/* The main thread is the loop. */
static void loop(const char *mode)
{
    int early = 0;
    bool reported_on = false;

    if (is(mode, "registered-first"))
        REQUIRE(cactus_trace_thread_register("loop", 0) == 0);
    REQUIRE(cactus_trace_init(NULL) == 0);
    if (is(mode, "registered"))
        REQUIRE(cactus_trace_thread_register("loop", 0) == 0);
    report("ready", 1);
    while (!input_has_ended()) {
        bool on = cactus_trace_is_on();

        CACTUS_TRACE_INSTANT("tick");
        early += !sleep_ms(1);
        if (on != reported_on)
            report(on ? "on" : "off", 1);
        reported_on = on;
    }
    report("woken_early", early);
}

static void count(int number)
{
    (void)number;
    ADD(handled, 1);
}

/* A letter for each step: h(andler), f (a signalfd), i(nit), r(egister), s(hutdown). */
static int prepare(const char *steps)
{
    sigset_t set = only(SIGUSR1);
    int fd = -1;

    for (; *steps; steps++) {
        if (*steps == 'h')
            handle(SIGUSR1, count);
        else if (*steps == 'f' && pthread_sigmask(SIG_BLOCK, &set, NULL) == 0)
            fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
        else if (*steps == 'i')
            REQUIRE(cactus_trace_init(NULL) == 0);
        else if (*steps == 'r')
            REQUIRE(cactus_trace_thread_register("main", 0) == 0);
        else
            cactus_trace_shutdown();
    }
    return fd;
}

static void own_use(const char *steps)
{
    int fd = prepare(steps);
    struct signalfd_siginfo info;

    for (int sent = 1; sent <= 3; sent++) {
        kill(getpid(), SIGUSR1);
        await_library_asleep(); /* gives the library every chance to take it */
        AWAIT(fd < 0 ? GET(handled) == sent : read(fd, &info, sizeof info) > 0);
    }
    REQUIRE(cactus_trace_flush() == 0 && !cactus_trace_is_on());
}

static void report_mask(const char *steps)
{
    sigset_t mask;

    prepare(steps);
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    report("blocked", sigismember(&mask, SIGUSR1));
}

/* A signal that is named in the settings both toggles and calls the program's handler. */
static void shared_use(const char *steps)
{
    struct sigaction after;

    prepare(steps);
    kill(getpid(), SIGUSR1);
    AWAIT(GET(handled) == 1 && cactus_trace_is_on());
    cactus_trace_shutdown();
    REQUIRE(sigaction(SIGUSR1, NULL, &after) == 0 && after.sa_handler == count);
}

/* The handler that takes the place of the program's has the flags that the program chose. */
static void keep_flags(const char *unused)
{
    static const int choices[] = {0, SA_ONSTACK, SA_RESTART | SA_NODEFER};
    struct sigaction ours;

    (void)unused;
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
        REQUIRE(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = count, .sa_flags = choices[i]},
                          NULL) == 0);
        prepare("i");
        REQUIRE(sigaction(SIGUSR1, NULL, &ours) == 0 && ours.sa_handler != count);
        REQUIRE((ours.sa_flags & (SA_ONSTACK | SA_RESTART | SA_NODEFER)) == choices[i]);
        cactus_trace_shutdown();
    }
}

static void hold_drain(const char *message, void *unused)
{
    (void)unused;
    if (strstr(message, "no begin") && ADD(handled, 1) == 0)
        AWAIT(GET(handled) == 2);
}

/* Raises many signals while the drain thread is held in the message handler. */
static void flood(const char *unused)
{
    (void)unused;
    cactus_trace_set_message_handler(hold_drain, NULL);
    prepare("i");
    CACTUS_TRACE_END();
    raise(SIGUSR1);
    AWAIT(GET(handled));
    for (int i = 0; i < 1001; i++)
        raise(SIGUSR1);
    ADD(handled, 1);
    REQUIRE(cactus_trace_flush() == 0 && cactus_trace_flush() == 0 && cactus_trace_is_on());
}

SCENARIOS({"loop", loop}, {"own", own_use}, {"shared", shared_use}, {"flags", keep_flags},
          {"flood", flood}, {"mask", report_mask})
