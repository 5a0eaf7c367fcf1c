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
#include "proof/mix/mix.h"
#include "record/gates.h"
#include "record/registry.h"
#include "runtime/dispatcher.h"

struct mix mix;

static uint64_t seed;
static struct ct_prng dice;
static struct ct_dispatcher board;
static struct ct_async_sink *relay;
static sem_t turns[ACTORS], turn_over;

_Noreturn void mix_fail(const char *format, ...)
{
    va_list list;

    printf("seed %" PRIu64 ", features %#x: ", seed, mix.features);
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
    struct actor *actor = argument;

    actor->tid = gettid();
    if (actor->number < (mix.features & SMALL_POOL ? 1 : ACTORS - 1) &&
        cactus_trace_thread_register("actor", CT_RING_MIN) != 0)
        mix_fail("%s", cactus_trace_error());
    if (mix.features & WITH_SIGNALS)
        mix_signals_start(actor);
    for (await(&turns[actor->number]); actor->burst; await(&turns[actor->number])) {
        for (unsigned i = 0; i < actor->burst && actor->count < CALLS; i++) {
            mix_act(actor);
            if (mix.features & TOGETHER && i % 256 == 0)
                sched_yield();
        }
        sem_post(&turn_over);
    }
    mix_wind_up(actor);
    mix_signals_stop();
    return NULL;
}

static void give_turn(struct actor *actor, unsigned burst)
{
    actor->burst = burst;
    sem_post(&turns[actor->number]);
}

/* A call that lasts from one window into the next may leave a span open there. */
static void let_calls_finish(void)
{
    for (const struct actor *actor = mix.actors; actor < mix.actors + ACTORS; actor++) {
        unsigned edges = __atomic_load_n(&actor->edges, __ATOMIC_SEQ_CST);

        while (edges % 2 && edges == __atomic_load_n(&actor->edges, __ATOMIC_SEQ_CST))
            sched_yield();
    }
}

static void toggle(void)
{
    struct ct_error error;
    bool on = !board.on;
    struct window *window = &mix.windows[on ? mix.window_count++ : mix.window_count - 1];

    /* An output that is far behind would skip the whole window, which no count can show. */
    if (on && relay) {
        mix_tape_stall(false);
        ct_async_sink_wait(relay, CT_PEER_TIMEOUT, &error);
    }
    if (on)
        let_calls_finish();
    *(on ? &window->opening : &window->closing) = mix_now();
    ct_dispatcher_set(&board, on);
    *(on ? &window->open : &window->closed) = mix_now();
}

static void mute(bool muted)
{
    mix.noisy_is_muted = muted;
    cactus_trace_set_categories(muted ? "-noisy" : NULL);
}

static bool one_in(unsigned chances)
{
    return ct_prng_below(&dice, chances) == 0;
}

/* The lazier the drain, the longer the rings stay full. */
static void tend(unsigned laziness)
{
    if (ct_drain_is_open(board.drain) && one_in(laziness))
        ct_drain_pass(board.drain);
    if (mix.features & WITH_TOGGLES && mix.window_count < WINDOWS - 1 &&
        one_in(board.on ? 2 * laziness + 8 : 2))
        toggle();
    if (relay && one_in(4))
        mix_tape_stall(!one_in(6));
}

static bool is_over(void)
{
    for (size_t i = 0; i < ACTORS; i++)
        if (mix.actors[i].count < CALLS)
            return false;
    return true;
}

static void conduct(void)
{
    unsigned laziness = 1U << ct_prng_below(&dice, 7);

    while (!is_over()) {
        unsigned running = mix.features & TOGETHER ? ACTORS : 1;
        size_t first = ct_prng_below(&dice, ACTORS);

        if (mix.features & WITH_MUTING && one_in(4))
            mute(!one_in(4));
        for (size_t i = 0; i < running; i++)
            give_turn(&mix.actors[(first + i) % ACTORS],
                      1 + (unsigned)ct_prng_below(&dice, running > 1 ? 1500 : 150));
        while (running) {
            if (!(mix.features & TOGETHER))
                await(&turn_over);
            running -= !(mix.features & TOGETHER) || sem_trywait(&turn_over) == 0;
            tend(laziness);
            if (running)
                nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL);
        }
    }
}

static void set_up(void)
{
    struct ct_settings settings = {
        .clock = mix.features & VDSO_CLOCK ? CT_CLOCK_MONOTONIC : CT_CLOCK_COUNTER,
        .print = CT_PRINT_NOTHING,
    };
    struct ct_async_sink_options options = {.name = "tape", .bytes = 1, .quiet = true};
    struct ct_sink *sink = mix_tape_new();
    struct ct_error error = {"out of memory"};

    board = (struct ct_dispatcher){0};
    relay = NULL;
    if (!ct_dispatcher_init(&board, &settings) || ct_pool_fill(1, CT_RING_MIN, &error) != 0 ||
        (mix.features & SLOW_OUTPUT && ct_async_sink_new(&relay, sink, &options, &error) != 0) ||
        !ct_dispatcher_add(&board, relay ? ct_async_sink_input(relay) : sink, CT_ROLE_OUTPUT))
        mix_fail("%s", error.text);
    mix.window_count = 0;
    mix_actors_reset();
    mix_clock_reset();
    mute(false);
    toggle();
}

static void tear_down(void)
{
    if (board.on)
        toggle();
    ct_dispatcher_stop(&board);
    mix_tape_stall(false);
    if (relay)
        ct_async_sink_close(relay);
    ct_dispatcher_free(&board);
    ct_registry_trim();
}

static void run(struct verdict *verdict)
{
    set_up();
    for (unsigned i = 0; i < ACTORS; i++) {
        struct actor *actor = &mix.actors[i];

        memset(actor, 0, sizeof *actor);
        actor->number = i;
        actor->random.state = ct_prng_next(&dice);
        if (pthread_create(&actor->thread, NULL, act, actor) != 0)
            mix_fail("no thread");
    }
    conduct();
    for (size_t i = 0; i < ACTORS; i++) {
        give_turn(&mix.actors[i], 0);
        pthread_join(mix.actors[i].thread, NULL);
    }
    tear_down();
    mix_judge(verdict);
    mix_tape_free();
}

static void ignore(const char *message, void *context)
{
    (void)message, (void)context;
}

int main(int argc, char **argv)
{
    uint64_t numbers[4] = {1, 1, 0, 0};
    struct verdict verdict = {0};

    for (int i = 1; i < argc && i <= 4; i++)
        numbers[i - 1] = strtoull(argv[i], NULL, 0);
    for (size_t i = 0; i < ACTORS; i++)
        sem_init(&turns[i], 0, 0);
    sem_init(&turn_over, 0, 0);
    cactus_trace_set_message_handler(ignore, NULL);
    mix_calls_prepare();
    for (seed = numbers[0]; seed < numbers[0] + numbers[1]; seed++) {
        dice.state = seed;
        mix.features = 0;
        for (unsigned bit = 0; bit < FEATURE_COUNT; bit++)
            mix.features |= (unsigned)one_in(3) << bit;
        mix.features = (mix.features | (unsigned)numbers[2]) & ~(unsigned)numbers[3];
        run(&verdict);
    }
    printf("recorded %" PRIu64 " dropped %" PRIu64 " cut %" PRIu64 " exact %" PRIu64 "\n",
           verdict.recorded, verdict.dropped, verdict.cut, verdict.exact_runs);
    return 0;
}
