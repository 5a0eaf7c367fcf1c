/* Programs that die, for the black box to tell of. */
#include <cactus_trace/cactus_trace.h>
#include <dlfcn.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "programs/host.h"
#include "programs/tick_counts.h"
#include "support/libc_ppoll.h"
#include "support/random.h"

static struct tick_counts *counts;
static uint64_t seed;

/* The counter has the tick's number, and the count says that it has been recorded. */
#define COUNT_TICK(which, name)                                                                    \
    do {                                                                                           \
        CACTUS_TRACE_COUNTER(name, counts->ticks[which] + 1);                                      \
        __atomic_store_n(&counts->ticks[which], counts->ticks[which] + 1, __ATOMIC_RELEASE);       \
    } while (0)

static void pause_us(uint64_t us)
{
    nanosleep(&(struct timespec){.tv_nsec = (long)us * 1000}, NULL);
}

static void work(uint64_t spans)
{
    for (uint64_t i = 0; i < spans; i++) {
        CACTUS_TRACE_SCOPE("part");
        CACTUS_TRACE_ARG("index", i);
    }
}

static void *run_loop(void *unused)
{
    struct ct_prng random = {seed};
    const uint64_t most = UINT64_C(1) << ct_prng_below(&random, 8);

    if (seed % 2)
        REQUIRE(cactus_trace_thread_register("loop", 0) == 0);
    CACTUS_TRACE_SCOPE("run_loop");
    for (;;) {
        CACTUS_TRACE_SCOPE("loop tick");
        work(ct_prng_below(&random, most));
        CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "%s %d", "tick", (int)counts->ticks[LOOP]);
        COUNT_TICK(LOOP, "loop");
        pause_us(100);
    }
    return unused;
}

/* Two fibers that are each suspended inside a span, within a range and a flow. */
static void *run_fibers(void *unused)
{
    for (uint64_t round = 1;; round++) {
        CACTUS_TRACE_FLOW_BEGIN("job", round);
        CACTUS_TRACE_ASYNC_BEGIN("range", round);
        for (int half = 0; half < 4; half++) {
            CACTUS_TRACE_FIBER_ENTER("fiber", (uint64_t)half % 2 + 1);
            if (half < 2)
                CACTUS_TRACE_BEGIN("suspended");
            else
                CACTUS_TRACE_END();
            pause_us(100);
            CACTUS_TRACE_FIBER_LEAVE();
        }
        CACTUS_TRACE_ASYNC_END("range", round);
        CACTUS_TRACE_FLOW_END("job", round);
        COUNT_TICK(FIBERS, "fibers");
    }
    return unused;
}

static void *live_briefly(void *unused)
{
    CACTUS_TRACE_SCOPE("brief");
    work(seed % 4 ? 3 : 1500); /* the more takes a second ring */
    COUNT_TICK(BRIEF, "brief");
    return unused;
}

/* Runs until it is killed. */
static void count_ticks(const char *word)
{
    int fd = open(TICK_COUNTS_FILE, O_RDWR | O_CLOEXEC);

    seed = strtoull(word, NULL, 10);
    counts = mmap(NULL, sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    REQUIRE(counts != MAP_FAILED && cactus_trace_init(NULL) == 0);
    start(run_loop, NULL);
    start(run_fibers, NULL);
    report("ready", getpid());
    for (;; pause_us(2000))
        join(start(live_briefly, NULL));
}

static int should_stall, has_stalled;

/* Interposed, to stop the drain for good where it would sleep. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout, const sigset_t *mask)
{
    char name[16] = "";

    prctl(PR_GET_NAME, name);
    while (GET(should_stall) && is(name, "cactus-drain")) {
        ADD(has_stalled, 1);
        pause();
    }
    return ct_libc_ppoll(fds, count, timeout, mask);
}

static void *wait_in_span(void *ready)
{
    CACTUS_TRACE_SCOPE("waiting");
    ADD(*(int *)ready, 1);
    for (;;)
        pause();
    return NULL;
}

static volatile int depth_limit = INT32_MAX;

static int overflow(int depth)
{
    volatile char frame[256] = {(char)depth};

    return depth < depth_limit ? overflow(depth + 1) + frame[0] : 0;
}

static void die(const char *how)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    handle(SIGSEGV, SIG_DFL); /* a sanitizer has a handler, on a stack of its own */
    if (strstr(how, "overflow"))
        overflow(0);
    else if (strstr(how, "abort"))
        abort();
    else if (strstr(how, "_exit"))
        _exit(3);
    else if (!strstr(how, "clean"))
        raise(SIGKILL);
}

static void record_in_plugin(void)
{
    void *plugin = dlopen(getenv("PLUGIN"), RTLD_NOW);
    void (*record)(void);

    REQUIRE(plugin != NULL);
    *(void **)&record = dlsym(plugin, "plugin_work");
    record();
    CACTUS_TRACE_END();
}

static void fork_and_record(void)
{
    int status;

    await_safe_fork();

    pid_t child = fork();

    if (child == 0) {
        work(1000);
        exit(0);
    }
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

/* `how` has words for how to set up, and for how to die. The last markers run only once. */
static void say_last_words(const char *how)
{
    const struct cactus_trace_label *early =
        cactus_trace_label_get("early label", NULL, NULL, NULL, 0);
    int is_waiting = 0;

    if (strstr(how, "register-first"))
        REQUIRE(cactus_trace_thread_register("control", 0) == 0);
    if (strstr(how, "again")) {
        REQUIRE(cactus_trace_init(NULL) == 0);
        work(5);
        cactus_trace_shutdown();
    }
    report("init", cactus_trace_init(NULL));
    REQUIRE(cactus_trace_thread_register("control", 0) == 0);
    CACTUS_TRACE_SCOPE("main");
    work(100);
    cactus_trace_flush();
    if (strstr(how, "fork"))
        fork_and_record();
    if (strstr(how, "await"))
        REQUIRE(read(STDIN_FILENO, &(char){0}, 1) >= 0);
    if (strstr(how, "starve")) {
        ADD(should_stall, 1);
        AWAIT(GET(has_stalled));
    }
    start(wait_in_span, &is_waiting);
    AWAIT(GET(is_waiting));
    work(50);
    CACTUS_TRACE_SCOPE_BUDGET("tick", 1000 * MS);
    if (strstr(how, "plugin"))
        record_in_plugin();
    cactus_trace_instant(early);
    cactus_trace_begin(cactus_trace_label_get("late label", NULL, NULL, NULL, 0));
    CACTUS_TRACE_LOG(CACTUS_TRACE_ERROR, "motor %d is %s at %.1f", 3, "stuck", 7.5);
    die(how);
}

SCENARIOS({"count", count_ticks}, {"last-words", say_last_words})
