/*
 * A seeded mix of record calls on several threads. Each call is noted in a diary with the ticks
 * just before and after it, and the drain's clock is an exact multiple of the tick, so that the
 * judge can tell from an event's time which call it came from.
 */
#ifndef CT_TESTS_PROOF_MIX_H
#define CT_TESTS_PROOF_MIX_H

#include <pthread.h>

#include "stream/sink.h"
#include "support/random.h"

#define ACTORS 3
#define FIBERS 5
#define CALLS 3000 /* for each actor */
#define DEPTH 12
#define WINDOWS 64
#define HANDLER_NAME "handler"

enum feature {
    TOGETHER = 1 << 0, /* the threads and the drain run at once, rather than in seeded turns */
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
#define FINE_CLOCK (WITH_SIGNALS | SMALL_POOL)

enum verb {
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
    ENTER,
    LEAVE,
    VERB_COUNT
};

struct call {
    uint64_t before, after; /* on the drain's clock */
    uint64_t value;
    struct call *parent; /* the innermost span at the time */
    struct call *end;    /* the call that ended this span or range */
    enum verb verb;
    unsigned form; /* which of the verb's variants */
    unsigned site;
    bool muted;
    bool by_scope;
    bool in_fiber;
    bool seen;
};

struct actor {
    pthread_t thread;
    struct ct_prng random;
    int32_t tid;
    unsigned number;
    unsigned burst; /* calls left in its turn */
    struct call *innermost;
    struct fiber *fiber;
    unsigned edges; /* odd during a call. Atomic */
    size_t count;
    struct call calls[CALLS + DEPTH + 1];
    uint64_t interruptions; /* each attempts a span and two other events */
};

struct window {
    uint64_t opening, open, closing, closed;
};

struct mix {
    unsigned features;
    bool noisy_is_muted;
    struct actor actors[ACTORS];
    struct window windows[WINDOWS];
    size_t window_count;
};

extern struct mix mix;

/* clock.c. mix_now() gives a later time at each call. */
void mix_clock_reset(void);
uint64_t mix_now(void);

/* calls.c. */
void mix_calls_prepare(void);
const char *mix_site_name(unsigned site);
void mix_call(const struct call *call);

/* signals.c. The second runs the call, perhaps with a handler at a random instruction. */
void mix_signals_start(struct actor *actor);
void mix_signals_call(struct actor *actor, const struct call *call);
void mix_signals_stop(void);

/* actor.c. */
void mix_actors_reset(void);
void mix_act(struct actor *actor);
void mix_wind_up(struct actor *actor);

/* tape.c: a sink that checks the model's rules and keeps every event. */
#define WINDOW_START CT_NO_KIND
struct ct_sink *mix_tape_new(void);
void mix_tape_stall(bool stalled);
const struct ct_event *mix_tape_events(size_t *count);
void mix_tape_free(void);

/* judge.c. */
struct verdict {
    uint64_t recorded, dropped, cut, exact_runs;
};
void mix_judge(struct verdict *verdict);

/* Prints the seed and the fault, and exits. */
_Noreturn void mix_fail(const char *format, ...) CT_PRINTF(1, 2);

#endif
