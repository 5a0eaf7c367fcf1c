/*
 * A seeded mix of record calls on several threads. Each call is noted in a diary with the ticks
 * just before and after it, and the drain's clock is an exact multiple of the tick, so that the
 * judge can tell from an event's time which call it came from.
 */
#ifndef CT_TESTS_PROOF_STRESS_STRESS_H
#define CT_TESTS_PROOF_STRESS_STRESS_H

#include <pthread.h>

#include "stream/sink.h"
#include "support/random.h"

#define THREAD_COUNT 3
#define FIBER_COUNT 5
#define CALLS_PER_THREAD 3000 /* for each worker */
#define DEPTH_MAX 12
#define WINDOWS_MAX 64
#define HANDLER_NAME "handler"

enum feature {
    CONCURRENT = 1 << 0, /* the threads and the drain run at once, rather than in seeded turns */
    WITH_FIBERS = 1 << 1,
    WITH_RANGES = 1 << 2,
    WITH_MUTING = 1 << 3,
    WITH_TOGGLES = 1 << 4,
    WITH_SIGNALS = 1 << 5,
    SLOW_OUTPUT = 1 << 6,
    SMALL_POOL = 1 << 7,
    VDSO_CLOCK = 1 << 8,
    FEATURE_COUNT = 9
};

/* With these, a tick is so many of the drain's nanoseconds that CT_SKEW is shorter than a call. */
#define NEEDS_SCALED_CLOCK (WITH_SIGNALS | SMALL_POOL)

enum operation {
    SCOPE,
    BEGIN,
    NEXT,
    END,
    ARG,
    COUNTER,
    INSTANT,
    FRAME,
    LOG,
    SNAPSHOT,
    FLOW_BEGIN,
    FLOW_STEP,
    FLOW_END,
    RANGE_BEGIN,
    RANGE_END,
    FIBER_ENTER,
    FIBER_LEAVE,
    OPERATION_COUNT
};

struct call {
    uint64_t before, after; /* on the drain's clock */
    uint64_t value;
    struct call *parent; /* the innermost span at the time */
    struct call *end;    /* the call that ended this span or range */
    enum operation operation;
    unsigned variant; /* which of the operation's variants */
    unsigned site;
    bool muted;
    bool by_scope;
    bool in_fiber;
    bool seen;
};

struct worker {
    pthread_t thread;
    struct ct_prng random;
    int32_t tid;
    unsigned number;
    unsigned burst; /* calls left in its turn */
    struct call *innermost;
    struct fiber *fiber;
    unsigned call_sequence; /* odd during a call. Atomic */
    size_t count;
    struct call calls[CALLS_PER_THREAD + DEPTH_MAX + 1];
    uint64_t handler_runs; /* each attempts a span and two other events */
};

struct window {
    uint64_t opening, open, closing, closed;
};

struct stress_run {
    unsigned features;
    bool noisy_is_muted;
    struct worker workers[THREAD_COUNT];
    struct window windows[WINDOWS_MAX];
    size_t window_count;
};

extern struct stress_run run;

/* clock.c. stress_now() gives a later time at each call. */
void reset_clock(void);
uint64_t stress_now(void);

/* calls.c. */
void prepare_sites(void);
const char *site_name(unsigned site);
void make_call(const struct call *call);

/* signals.c. The second runs the call, perhaps with a handler at a random instruction. */
void start_signals(struct worker *worker);
void make_interruptible_call(struct worker *worker, const struct call *call);
void stop_signals(void);

/* worker.c. */
void reset_shared_objects(void);
void make_random_call(struct worker *worker);
void end_open_spans(struct worker *worker);

/* tape.c: a sink that checks the model's rules and keeps every event. */
#define WINDOW_START CT_NO_KIND
struct ct_sink *memory_sink_new(void);
void memory_sink_stall(bool stalled);
const struct ct_event *memory_sink_events(size_t *count);
void memory_sink_free(void);

/* judge.c. */
struct totals {
    uint64_t recorded, dropped, cut, exact_runs;
};
void check_trace(struct totals *totals);

/* Prints the seed and the fault, and exits. */
_Noreturn void fail_check(const char *format, ...) CT_PRINTF(1, 2);

#endif
