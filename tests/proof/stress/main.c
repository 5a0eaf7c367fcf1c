/*
 * usage: mix FIRST_SEED COUNT [ALWAYS [NEVER]]
 * Each seed picks its features, but for the bits of ALWAYS and NEVER. This thread is the drain.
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
static sem_t turns[THREAD_COUNT], turn_over;

_Noreturn void fail_check(const char *format, ...)
{
    va_list list;

    printf("seed %" PRIu64 ", features %#x: ", seed, run.features);
    va_start(list, format);
    vprintf(format, list); /* NOLINT(clang-analyzer-valist.Uninitialized) */
    va_end(list);
    puts("");
    fflush(stdout);
    _exit(1);
}

static void await(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}

static void *act(void *argument)
{
    struct worker *worker = argument;

    worker->tid = gettid();
    if (worker->number < (run.features & SMALL_POOL ? 1 : THREAD_COUNT - 1) &&
        cactus_trace_thread_register("worker", CT_RING_MIN) != 0)
        fail_check("%s", cactus_trace_error());
    if (run.features & WITH_SIGNALS)
        start_signals(worker);
    for (await(&turns[worker->number]); worker->burst; await(&turns[worker->number])) {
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
    sem_post(&turns[worker->number]);
}

/* A call that lasts from one window into the next may leave a span open there. */
static void let_calls_finish(void)
{
    for (const struct worker *worker = run.workers; worker < run.workers + THREAD_COUNT; worker++) {
        unsigned call_sequence = __atomic_load_n(&worker->call_sequence, __ATOMIC_SEQ_CST);

        while (call_sequence % 2 &&
               call_sequence == __atomic_load_n(&worker->call_sequence, __ATOMIC_SEQ_CST))
            sched_yield();
    }
}

static void toggle(void)
{
    struct ct_error error;
    bool on = !dispatcher.on;
    struct window *window = &run.windows[on ? run.window_count++ : run.window_count - 1];

    /* An output that is far behind would skip the whole window, which no count can show. */
    if (on && async_sink) {
        memory_sink_stall(false);
        ct_async_sink_wait(async_sink, CT_PEER_TIMEOUT, &error);
    }
    if (on)
        let_calls_finish();
    *(on ? &window->opening : &window->closing) = stress_now();
    ct_dispatcher_set(&dispatcher, on);
    *(on ? &window->open : &window->closed) = stress_now();
}

static void mute(bool muted)
{
    run.noisy_is_muted = muted;
    cactus_trace_set_categories(muted ? "-noisy" : NULL);
}

static bool one_in(unsigned chances)
{
    return ct_prng_below(&prng, chances) == 0;
}

/* The lazier the drain, the longer the rings stay full. */
static void tend(unsigned laziness)
{
    if (ct_drain_is_open(dispatcher.drain) && one_in(laziness))
        ct_drain_pass(dispatcher.drain);
    if (run.features & WITH_TOGGLES && run.window_count < WINDOWS_MAX - 1 &&
        one_in(dispatcher.on ? 2 * laziness + 8 : 2))
        toggle();
    if (async_sink && one_in(4))
        memory_sink_stall(!one_in(6));
}

static bool is_over(void)
{
    for (size_t i = 0; i < THREAD_COUNT; i++)
        if (run.workers[i].count < CALLS_PER_THREAD)
            return false;
    return true;
}

static void conduct(void)
{
    unsigned laziness = 1U << ct_prng_below(&prng, 7);

    while (!is_over()) {
        unsigned running = run.features & CONCURRENT ? THREAD_COUNT : 1;
        size_t first = ct_prng_below(&prng, THREAD_COUNT);

        if (run.features & WITH_MUTING && one_in(4))
            mute(!one_in(4));
        for (size_t i = 0; i < running; i++)
            give_turn(&run.workers[(first + i) % THREAD_COUNT],
                      1 + (unsigned)ct_prng_below(&prng, running > 1 ? 1500 : 150));
        while (running) {
            if (!(run.features & CONCURRENT))
                await(&turn_over);
            running -= !(run.features & CONCURRENT) || sem_trywait(&turn_over) == 0;
            tend(laziness);
            if (running)
                nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL);
        }
    }
}

static void set_up(void)
{
    struct ct_settings settings = {
        .clock = run.features & VDSO_CLOCK ? CT_CLOCK_MONOTONIC : CT_CLOCK_COUNTER,
        .print = CT_PRINT_NOTHING,
    };
    struct ct_async_sink_options options = {.name = "tape", .bytes = 1, .quiet = true};
    struct ct_sink *sink = memory_sink_new();
    struct ct_error error = {"out of memory"};

    dispatcher = (struct ct_dispatcher){0};
    async_sink = NULL;
    if (!ct_dispatcher_init(&dispatcher, &settings) || ct_pool_fill(1, CT_RING_MIN, &error) != 0 ||
        (run.features & SLOW_OUTPUT &&
         ct_async_sink_new(&async_sink, sink, &options, &error) != 0) ||
        !ct_dispatcher_add(&dispatcher, async_sink ? ct_async_sink_input(async_sink) : sink,
                           CT_ROLE_OUTPUT))
        fail_check("%s", error.text);
    run.window_count = 0;
    reset_shared_objects();
    reset_clock();
    mute(false);
    toggle();
}

static void tear_down(void)
{
    if (dispatcher.on)
        toggle();
    ct_dispatcher_stop(&dispatcher);
    memory_sink_stall(false);
    if (async_sink)
        ct_async_sink_close(async_sink);
    ct_dispatcher_free(&dispatcher);
    ct_registry_trim();
}

static void run_seed(struct totals *totals)
{
    set_up();
    for (unsigned i = 0; i < THREAD_COUNT; i++) {
        struct worker *worker = &run.workers[i];

        memset(worker, 0, sizeof *worker);
        worker->number = i;
        worker->random.state = ct_prng_next(&prng);
        if (pthread_create(&worker->thread, NULL, act, worker) != 0)
            fail_check("no thread");
    }
    conduct();
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        give_turn(&run.workers[i], 0);
        pthread_join(run.workers[i].thread, NULL);
    }
    tear_down();
    check_trace(totals);
    memory_sink_free();
}

static void ignore(const char *message, void *context)
{
    (void)message, (void)context;
}

int main(int argc, char **argv)
{
    uint64_t numbers[4] = {1, 1, 0, 0};
    struct totals totals = {0};

    for (int i = 1; i < argc && i <= 4; i++)
        numbers[i - 1] = strtoull(argv[i], NULL, 0);
    for (size_t i = 0; i < THREAD_COUNT; i++)
        sem_init(&turns[i], 0, 0);
    sem_init(&turn_over, 0, 0);
    cactus_trace_set_message_handler(ignore, NULL);
    prepare_sites();
    for (seed = numbers[0]; seed < numbers[0] + numbers[1]; seed++) {
        prng.state = seed;
        run.features = 0;
        for (unsigned bit = 0; bit < FEATURE_COUNT; bit++)
            run.features |= (unsigned)one_in(3) << bit;
        run.features = (run.features | (unsigned)numbers[2]) & ~(unsigned)numbers[3];
        run_seed(&totals);
    }
    printf("recorded %" PRIu64 " dropped %" PRIu64 " cut %" PRIu64 " exact %" PRIu64 "\n",
           totals.recorded, totals.dropped, totals.cut, totals.exact_runs);
    return 0;
}
