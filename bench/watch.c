/* What each kind of watching costs: for one call, and for a whole tick of a control loop. */
#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/time.h"
#include "ours/session.h"
#include "ours/tick.h"

#define SECONDS 0.3
#define ROUNDS 5
#define TICKS 400
#define SOLVER_STEPS 150000

/* Either libc's own functions or the wrappers, so that both are called in the same way. */
struct functions {
    int (*lock)(pthread_mutex_t *);
    int (*unlock)(pthread_mutex_t *);
    void *(*allocate)(size_t);
    void (*release)(void *);
};

static struct functions own, wrapped;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int device;

static struct functions functions_of(void *module)
{
    struct functions found;

    *(void **)&found.lock = dlsym(module, "pthread_mutex_lock");
    *(void **)&found.unlock = dlsym(module, "pthread_mutex_unlock");
    *(void **)&found.allocate = dlsym(module, "malloc");
    *(void **)&found.release = dlsym(module, "free");
    return found;
}

static CT_NOINLINE void lock_with(const struct functions *functions, size_t count)
{
    while (count--) {
        functions->lock(&mutex);
        functions->unlock(&mutex);
    }
}

static CT_NOINLINE void allocate_with(const struct functions *functions, size_t count)
{
    while (count--)
        functions->release(functions->allocate(64));
}

static void own_locks(size_t count)
{
    lock_with(&own, count);
}

static void wrapped_locks(size_t count)
{
    lock_with(&wrapped, count);
}

static void own_allocations(size_t count)
{
    allocate_with(&own, count);
}

static void wrapped_allocations(size_t count)
{
    allocate_with(&wrapped, count);
}

static void *allocate_unwatched(void *cost)
{
    *(struct ct_bench_cost *)cost = ct_bench_cost(wrapped_allocations, own_allocations, SECONDS);
    return NULL;
}

static void measure_calls(void)
{
    struct ct_bench_cost lock, allocation, unwatched;
    pthread_t thread;

    ct_bench_session_start("watch.ctrace", (struct cactus_trace_options){.watch = "locks,alloc"});
    lock = ct_bench_cost(wrapped_locks, own_locks, SECONDS);
    allocation = ct_bench_cost(wrapped_allocations, own_allocations, SECONDS);
    if (pthread_create(&thread, NULL, allocate_unwatched, &unwatched) || pthread_join(thread, NULL))
        ct_bench_fail("cannot start a thread");
    ct_bench_session_stop();
    ct_bench_title("A wrapped call against libc's own, a million a second");
    ct_bench_row("libc's lock and unlock", lock.floor, "ns");
    ct_bench_row("libc's malloc and free", unwatched.floor, "ns");
    ct_bench_row("added to each, on a watched thread", (allocation.work - allocation.floor) / 2,
                 "ns");
    ct_bench_target("added to each, on an unwatched thread", (unwatched.work - unwatched.floor) / 2,
                    "ns", CT_BENCH_AT_MOST, 3);
    ct_bench_target("added to an uncontended lock and unlock", lock.work - lock.floor, "ns",
                    CT_BENCH_AT_MOST, 10);
}

/* 20 spans, some 200 us of work, two locks, two allocations and a write. */
static void tick(uint64_t release)
{
    uint64_t state = release;

    CACTUS_TRACE_SCOPE_DEADLINE("tick", release, CT_SECOND);
    ct_bench_tick();
    for (size_t step = 0; step < SOLVER_STEPS; step++) {
        state = state * state + 1;
        CT_BENCH_USE(state);
    }
    lock_with(&wrapped, 2);
    allocate_with(&wrapped, 2);
    if (write(device, &state, sizeof state) < 0)
        ct_bench_fail("cannot write to /dev/null");
}

struct loop_cost {
    double tick[ROUNDS * TICKS]; /* ns */
    uint64_t loop_cpu, other_cpu;
};

static void run_loop(const char *watch, struct loop_cost *cost, size_t round)
{
    ct_bench_session_start("watch.ctrace", (struct cactus_trace_options){.watch = watch});
    cactus_trace_flush();
    cost->loop_cpu -= ct_bench_thread_cpu_ns();
    cost->other_cpu -= ct_bench_other_threads_cpu_ns();
    for (uint64_t i = 0, release = ct_now(); i < TICKS; i++) {
        const struct timespec until = ct_timespec(release += CT_MS);

        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);

        const uint64_t begin = ct_now();

        tick(release);
        cost->tick[round * TICKS + i] = (double)(ct_now() - begin);
    }
    cost->loop_cpu += ct_bench_thread_cpu_ns();
    cost->other_cpu += ct_bench_other_threads_cpu_ns();
    ct_bench_session_stop();
}

static void measure_ticks(void)
{
    static const char *const kinds[] = {"none",  "sched",  "locks", "alloc",
                                        "calls", "stacks", "all"};
    static struct loop_cost costs[CT_COUNT(kinds)];
    double plain = 0;

    for (size_t round = 0; round < ROUNDS; round++)
        for (size_t kind = 0; kind < CT_COUNT(kinds); kind++)
            run_loop(kinds[kind], &costs[kind], round);
    for (size_t kind = 0; kind < CT_COUNT(kinds); kind++) {
        const double median = ct_bench_summarize(costs[kind].tick, CT_COUNT(costs->tick)).median;

        plain = kind ? plain : median;
        ct_bench_title("A 1 kHz loop, with CACTUS_TRACE_WATCH=%s", kinds[kind]);
        ct_bench_row("the median tick", median, "ns");
        ct_bench_row("the same / with none", 100 * median / plain, "%");
        ct_bench_row("the loop's CPU time a tick, with its sleep",
                     (double)costs[kind].loop_cpu / (ROUNDS * TICKS), "ns");
        ct_bench_row("the library's threads' CPU time a tick",
                     (double)costs[kind].other_cpu / (ROUNDS * TICKS), "ns");
    }
}

int main(void)
{
    own = functions_of(dlopen(LIBC_SO, RTLD_NOW | RTLD_NOLOAD));
    wrapped = functions_of(RTLD_DEFAULT);
    device = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (own.allocate == wrapped.allocate)
        ct_bench_fail("the watch library is not loaded");
    measure_calls();
    measure_ticks();
    return 0;
}
