/*
 * What the files of the stress program share. main.c explains the method.
 *
 * All times here are on the drain's clock, as given by stress_now().
 */
#pragma once

#include <pthread.h>

#include "proof/stress/command_line.h"
#include "stream/sink.h"
#include "support/random.h"

#define THREAD_COUNT 3
#define FIBER_COUNT 5
#define CALLS_PER_THREAD 3000
#define DEPTH_MAX 12 /* open spans on a worker or a fiber */
#define WINDOWS_MAX 64

/* The names of the events that have no entry in a call log. */
#define HANDLER_NAME "handler"
#define FIBER_NAME "fiber"

/* Features under which the drain may move an event by up to CT_SKEW; see scaled_clock.c. */
#define NEEDS_SCALED_CLOCK (WITH_SIGNALS | SMALL_POOL)

/* A call's unique value is this + THREAD_COUNT * (its index + 1) + its worker's number. */
#define UNIQUE_VALUE_BASE (UINT64_C(1) << 52)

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

/* An entry of a worker's call log. */
struct call {
    uint64_t before, after; /* the times just before and just after the call */
    uint64_t value;         /* passed as its number, id, budget or text */
    struct call *parent;    /* the call that began the innermost open span */
    struct call *end;       /* the call that ended this span or range */
    enum operation operation;
    unsigned variant;  /* chooses among the functions that do the operation; see make_call.c */
    unsigned site;     /* an odd one is in the category "noisy" */
    uint32_t scope_id; /* if `by_scope`: what its end has to pass */
    bool muted;
    bool by_scope; /* the span is ended as a scope is, and not by cactus_trace_end() */
    bool in_fiber;
    bool seen; /* check_trace() has found its event */
};

/* A thread that records. */
struct worker {
    pthread_t thread;
    struct ct_prng random;
    int32_t tid;
    unsigned number;
    unsigned burst;             /* how many calls to make in this turn; 0 tells it to exit */
    struct call *innermost;     /* the call that began its innermost open span, outside fibers */
    struct stress_fiber *fiber; /* the one that it is running, or NULL */
    unsigned call_sequence;     /* atomic: raised before and after each call, so odd during one */
    size_t count;
    struct call calls[CALLS_PER_THREAD + DEPTH_MAX + 1]; /* with room for end_open_spans() */
    uint64_t handler_runs; /* each attempts a span and two other events */
};

/* A period with tracing on: the times before and after switching it on, and then off. */
struct window {
    uint64_t opening, open, closing, closed;
};

/* The state of one seed's run. */
struct stress_run {
    unsigned features;
    bool noisy_is_muted;
    struct worker workers[THREAD_COUNT];
    struct window windows[WINDOWS_MAX];
    size_t window_count;
};

extern struct stress_run run;

/* main.c. Each prints the seed and the message, and exits: with CHECK_FAILED, and CANNOT_RUN. */
_Noreturn void fail_check(const char *format, ...) CT_PRINTF(1, 2);
_Noreturn void fail_to_run(const char *reason);

/* scaled_clock.c. stress_now() gives a later time at each call. */
void reset_clock(void);
uint64_t stress_now(void);

/* choose_call.c. */
void reset_shared_objects(void);
void make_random_call(struct worker *worker);
void end_open_spans(struct worker *worker);

/* make_call.c. */
void prepare_sites(void);
const char *site_name(unsigned site);
void make_call(struct call *call);

/* signals.c. All three run on the worker's own thread. */
void start_signals(struct worker *worker);
/* Calls make_call(), now and then with a signal handler at a random instruction of it. */
void make_interruptible_call(struct worker *worker, struct call *call);
void stop_signals(void);

/* memory_sink.c. While the sink is stalled, its write blocks. */
struct ct_sink *memory_sink_new(void);
void memory_sink_stall(bool stalled);
const struct ct_event *memory_sink_events(size_t *count);
void memory_sink_free(void);

/* check_trace.c. */
struct stress_totals {
    uint64_t recorded, dropped, cut;
    uint64_t exact_runs; /* in which the number of attempts was known exactly */
};

/* Checks the run that has just ended, and adds it to `totals`. */
void check_trace(struct stress_totals *totals);
