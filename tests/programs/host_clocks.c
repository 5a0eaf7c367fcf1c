/* Records what CLOCK_MONOTONIC says, so that a test can compare the trace's times with it. */
#include <cactus_trace/cactus_trace.h>

#include "programs/host.h"

#define HANDOVERS 200

static bool uses_counter(void)
{
    return GET(cactus_trace_here_.gate) > CACTUS_TRACE_GATE_MUTED_;
}

/* Each counter's value is the time just before it is recorded. */
static void record_times(void)
{
    report("counter", uses_counter());
    for (int i = 0; i < 1000; i++) {
        CACTUS_TRACE_COUNTER("clock", now());
        if (i % 20 == 0)
            sleep_ms(1);
    }
}

static void record_only(const char *unused)
{
    (void)unused;
    REQUIRE(cactus_trace_init(NULL) == 0 && cactus_trace_thread_register("main", 0) == 0);
    record_times();
}

/* The test has mounted the file `source` over the kernel's. */
static void lose_trust(const char *source)
{
    REQUIRE(cactus_trace_init(NULL) == 0);
    skip_unless(uses_counter(), "this kernel does not keep time by the counter");
    record_times();
    REQUIRE(truncate(source, 0) == 0);
    write_file(source, "hpet\n");
    AWAIT(GET(cactus_trace_here_.gate) == CACTUS_TRACE_GATE_SLOW_);
    record_times();
}

static uint64_t lag; /* in ticks */
static int turn;

/* What the header's routine would write on the lagging core. */
static void record_late(const struct cactus_trace_site_ *site, unsigned kind, uint64_t value)
{
    struct cactus_trace_writer_ writer;

    if (!cactus_trace_may_write_(&writer, GET(cactus_trace_here_.gate)))
        abort();
    cactus_trace_fence_();
    *writer.next++ = (uintptr_t)site + kind;
    *writer.next++ = cactus_trace_tick_() - lag;
    *writer.next++ = value;
    cactus_trace_publish_(&writer);
}

static void await_turn(int wanted)
{
    /* Pairs with the release in pass_turn(). Spins, so that a hand-over is shorter than the lag. */
    for (int spins = 0; __atomic_load_n(&turn, __ATOMIC_ACQUIRE) != wanted; spins++)
        if (spins > 20000)
            nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL);
}

static void pass_turn(void)
{
    __atomic_fetch_add(&turn, 1, __ATOMIC_RELEASE);
}

/* Acts as if it moved between an accurate core and the lagging one at each event. */
static void *receive(void *unused)
{
    REQUIRE(cactus_trace_thread_register("lagging", 0) == 0);
    for (int i = 0; i < HANDOVERS; i++) {
        CACTUS_TRACE_COUNTER("clock", now());
        record_late(CACTUS_TRACE_MARKER_("clock").site, CACTUS_TRACE_IS_COUNTER_, now());
        pass_turn();
        await_turn(2 * i + 2);
        record_late(CACTUS_TRACE_MARKER_("taken").site, CACTUS_TRACE_IS_FLOW_END_, i);
    }
    return unused;
}

static void lag_by(const char *ns)
{
    REQUIRE(cactus_trace_init(NULL) == 0 && cactus_trace_thread_register("true", 0) == 0);
    skip_unless(uses_counter(), "this kernel does not keep time by the counter");

    uint64_t began = now();
    uint64_t tick = cactus_trace_tick_();

    sleep_ms(10);
    tick = cactus_trace_tick_() - tick;
    lag = strtoull(ns, NULL, 10) * tick / (now() - began);

    pthread_t receiver = start(receive, NULL);

    for (int i = 0; i < HANDOVERS; i++) {
        await_turn(2 * i + 1);
        CACTUS_TRACE_FLOW_BEGIN("given", i);
        pass_turn();
    }
    join(receiver);
}

SCENARIOS({"record", record_only}, {"distrust", lose_trust}, {"lag", lag_by})
