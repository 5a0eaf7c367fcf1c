/*
 * usage: stress [FIRST_SEED [COUNT [ALWAYS [NEVER]]]]
 *
 * A randomized test of the record path and the drain together. For each seed:
 *
 *  1. Three worker threads make random record calls (choose_call.c, make_call.c). Their rings are
 *     as small as can be, and the drain, which is the main thread, reads them so seldom that they
 *     are often full.
 *  2. Each worker keeps a call log, with the times just before and after every call.
 *  3. The drain's output is checked against the rules of an event stream, and kept (memory_sink.c).
 *  4. Every event is matched, by its time or its value, to the call that made it. That shows
 * whether it has the right name, value, parent and end, and whether every call was either recorded
 * or counted as dropped (check_trace.c).
 *
 * The seed also picks the features of command_line.h, apart from the bits of ALWAYS and NEVER.
 */
#include <cactus_trace/cactus_trace.h>
#include <inttypes.h>
#include <sched.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "async_sink/async_sink.h"
#include "proof/stress/stress.h"
#include "record/gates.h"
#include "record/registry.h"
#include "runtime/dispatcher.h"

struct stress_run run;

static uint64_t seed;
static struct ct_prng prng;
static struct ct_dispatcher dispatcher;
static struct ct_async_sink *async_sink;
static sem_t turn_starts[THREAD_COUNT], turn_over;

_Noreturn void fail_check(const char *format, ...)
{
    va_list list;

    printf("seed %" PRIu64 ", features %#x: ", seed, run.features);
    va_start(list, format);
    vprintf(format, list); /* NOLINT(clang-analyzer-valist.Uninitialized) */
    va_end(list);
    puts("");
    fflush(stdout);
    _exit(CHECK_FAILED);
}

_Noreturn void fail_to_run(const char *reason)
{
    fprintf(stderr, "stress: %s\n", reason);
    _exit(CANNOT_RUN);
}

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}

static void *run_worker(void *argument)
{
    struct worker *worker = argument;
    unsigned registered_count = run.features & SMALL_POOL ? 1 : THREAD_COUNT - 1;
    sem_t *turn_start = &turn_starts[worker->number];

    worker->tid = gettid();
    if (worker->number < registered_count &&
        cactus_trace_thread_register("worker", CT_RING_MIN) != 0)
        fail_to_run(cactus_trace_error());
    if (run.features & WITH_SIGNALS)
        start_signals(worker);
    for (wait_for(turn_start); worker->burst; wait_for(turn_start)) {
        for (unsigned i = 0; i < worker->burst && worker->count < CALLS_PER_THREAD; i++) {
            make_random_call(worker);
            if (run.features & CONCURRENT && i % 256 == 0)
                sched_yield();
        }
        sem_post(&turn_over);
    }
    end_open_spans(worker);
    stop_signals();
    return NULL;
}

static void give_turn(struct worker *worker, unsigned burst)
{
    worker->burst = burst;
    sem_post(&turn_starts[worker->number]);
}

/* A call that lasts from one window into the next may leave a span open there: a known limit. */
static void wait_for_calls_in_progress(void)
{
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        const unsigned *sequence = &run.workers[i].call_sequence;
        /* These loads pair with the increments in make_logged_call(). */
        unsigned first = __atomic_load_n(sequence, __ATOMIC_SEQ_CST);

        while (first % 2 && first == __atomic_load_n(sequence, __ATOMIC_SEQ_CST))
            sched_yield();
    }
}

static void start_tracing(void)
{
    struct window *window = &run.windows[run.window_count++];
    struct ct_error error;

    /* An output that is far behind would skip the whole window, which no count can show. */
    memory_sink_stall(false);
    ct_async_sink_wait(async_sink, CT_PEER_TIMEOUT, &error);
    wait_for_calls_in_progress();
    window->opening = stress_now();
    ct_dispatcher_set(&dispatcher, true);
    window->open = stress_now();
}

static void stop_tracing(void)
{
    struct window *window = &run.windows[run.window_count - 1];

    window->closing = stress_now();
    ct_dispatcher_set(&dispatcher, false);
    window->closed = stress_now();
}

static void mute_noisy(bool muted)
{
    run.noisy_is_muted = muted;
    cactus_trace_set_categories(muted ? "-noisy" : NULL);
}

static bool one_in(unsigned chances)
{
    return ct_prng_below(&prng, chances) == 0;
}

/* At random: drains the rings, once in `drain_interval` steps; toggles; stalls the output. */
static void step_main_thread(unsigned drain_interval)
{
    if (ct_drain_is_open(dispatcher.drain) && one_in(drain_interval))
        ct_drain_pass(dispatcher.drain);
    if (run.features & WITH_TOGGLES && run.window_count < WINDOWS_MAX - 1 &&
        one_in(dispatcher.on ? 2 * drain_interval + 8 : 2))
        (dispatcher.on ? stop_tracing : start_tracing)();
    if (run.features & SLOW_OUTPUT && one_in(4))
        memory_sink_stall(!one_in(6));
}

static bool all_calls_are_made(void)
{
    for (size_t i = 0; i < THREAD_COUNT; i++)
        if (run.workers[i].count < CALLS_PER_THREAD)
            return false;
    return true;
}

/* One worker runs while the main thread waits, so the seed fixes the order of all calls. */
static void run_one_worker(size_t number, unsigned drain_interval)
{
    give_turn(&run.workers[number], 1 + (unsigned)ct_prng_below(&prng, 150));
    wait_for(&turn_over);
    step_main_thread(drain_interval);
}

/* All workers run at once, and race with the main thread's steps. */
static void run_all_workers(size_t first, unsigned drain_interval)
{
    for (size_t i = 0; i < THREAD_COUNT; i++)
        give_turn(&run.workers[(first + i) % THREAD_COUNT],
                  1 + (unsigned)ct_prng_below(&prng, 1500));
    for (unsigned running = THREAD_COUNT; running;) {
        running -= sem_trywait(&turn_over) == 0;
        step_main_thread(drain_interval);
        if (running)
            nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL);
    }
}

static void schedule_workers(void)
{
    unsigned drain_interval = 1U << ct_prng_below(&prng, 7);

    while (!all_calls_are_made()) {
        size_t first = ct_prng_below(&prng, THREAD_COUNT);

        if (run.features & WITH_MUTING && one_in(4))
            mute_noisy(!one_in(4));
        if (run.features & CONCURRENT)
            run_all_workers(first, drain_interval);
        else
            run_one_worker(first, drain_interval);
    }
}

/* In place of cactus_trace_init(), which would start a drain thread of its own. */
static void set_up(void)
{
    struct ct_settings settings = {
        .clock = run.features & VDSO_CLOCK ? CT_CLOCK_MONOTONIC : CT_CLOCK_COUNTER,
        .print = CT_PRINT_NOTHING,
        .chunk = 4 * CT_KIB,
    };
    struct ct_async_sink_options options = {.name = "memory",
                                            .bytes = run.features & SLOW_OUTPUT ? 16 * CT_KIB
                                                                                : 1024 * CT_MIB,
                                            .quiet = true};
    struct ct_sink *sink = memory_sink_new();
    struct ct_error error = {"out of memory"};

    dispatcher = (struct ct_dispatcher){0};
    if (!ct_dispatcher_init(&dispatcher, &settings) ||
        ct_registry_fill_pool((struct ct_pool_shape){1, CT_RING_MIN, false}, false, &error) != 0 ||
        ct_async_sink_new(&async_sink, sink, &options, &error) != 0 ||
        !ct_dispatcher_add(&dispatcher, ct_async_sink_input(async_sink), async_sink,
                           CT_ROLE_OUTPUT))
        fail_to_run(error.text);
    run.window_count = 0;
    reset_shared_objects();
    reset_clock();
    mute_noisy(false);
    start_tracing();
}

static void tear_down(void)
{
    if (dispatcher.on)
        stop_tracing();
    ct_dispatcher_stop(&dispatcher);
    memory_sink_stall(false);
    ct_async_sink_close(async_sink);
    ct_dispatcher_free(&dispatcher);
    ct_registry_trim();
}

static void run_seed(struct stress_totals *totals)
{
    set_up();
    for (unsigned i = 0; i < THREAD_COUNT; i++) {
        struct worker *worker = &run.workers[i];

        memset(worker, 0, sizeof *worker);
        worker->number = i;
        worker->random.state = ct_prng_next(&prng);
        if (pthread_create(&worker->thread, NULL, run_worker, worker) != 0)
            fail_to_run("cannot start a thread");
    }
    schedule_workers();
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        give_turn(&run.workers[i], 0);
        pthread_join(run.workers[i].thread, NULL);
    }
    tear_down();
    check_trace(totals);
    memory_sink_free();
}

static void ignore_message(const char *message, void *context)
{
    (void)message, (void)context;
}

static uint64_t number_argument(int argc, char **argv, int index, uint64_t otherwise)
{
    if (index >= argc)
        return otherwise;

    char *end;
    uint64_t number = strtoull(argv[index], &end, 0);

    if (end == argv[index] || *end)
        fail_to_run("the arguments are numbers: [FIRST_SEED [COUNT [ALWAYS [NEVER]]]]");
    return number;
}

int main(int argc, char **argv)
{
    uint64_t first_seed = number_argument(argc, argv, 1, 1);
    uint64_t count = number_argument(argc, argv, 2, 1);
    unsigned always = (unsigned)number_argument(argc, argv, 3, 0);
    unsigned never = (unsigned)number_argument(argc, argv, 4, 0);
    struct stress_totals totals = {0};

    for (size_t i = 0; i < THREAD_COUNT; i++)
        sem_init(&turn_starts[i], 0, 0);
    sem_init(&turn_over, 0, 0);
    cactus_trace_set_message_handler(ignore_message, NULL);
    prepare_sites();
    for (seed = first_seed; seed < first_seed + count; seed++) {
        prng.state = seed;
        run.features = 0;
        for (unsigned bit = 0; bit < FEATURE_COUNT; bit++)
            run.features |= (unsigned)one_in(3) << bit;
        run.features = (run.features | always) & ~never;
        run_seed(&totals);
    }
    printf("recorded %" PRIu64 " dropped %" PRIu64 " cut %" PRIu64 " exact %" PRIu64 "\n",
           totals.recorded, totals.dropped, totals.cut, totals.exact_runs);
    return 0;
}
