/* Chooses a worker's next call at random, among those that a correct program could make. */
#include <cactus_trace/cactus_trace.h>
#include <string.h>

#include "proof/stress/stress.h"

#define TASK_COUNT 6 /* of flows, and of ranges */

/* Fibers, flows and ranges pass between workers. Only the one that set `locked` touches each. */
struct stress_fiber {
    bool locked;
    struct call *innermost;
};

/* A flow or an async range. */
struct task {
    bool locked;
    struct call *begin; /* NULL unless it is in flight */
    uint64_t flow_id;
};

static struct stress_fiber fibers[FIBER_COUNT];
static struct task flows[TASK_COUNT], ranges[TASK_COUNT];

void reset_shared_objects(void)
{
    memset(fibers, 0, sizeof fibers);
    memset(flows, 0, sizeof flows);
    memset(ranges, 0, sizeof ranges);
}

static bool try_lock(bool *locked)
{
    return !__atomic_exchange_n(locked, true, __ATOMIC_ACQUIRE); /* pairs with unlock() */
}

static void unlock(bool *locked)
{
    __atomic_store_n(locked, false, __ATOMIC_RELEASE); /* pairs with try_lock() */
}

static unsigned random_below(struct worker *worker, unsigned limit)
{
    return (unsigned)ct_prng_below(&worker->random, limit);
}

static struct call **innermost_span(struct worker *worker)
{
    return worker->fiber ? &worker->fiber->innermost : &worker->innermost;
}

static bool can_be_muted(enum operation operation)
{
    return operation != END && operation != LOG && operation != SNAPSHOT &&
           operation != FIBER_ENTER && operation != FIBER_LEAVE;
}

/* Makes a call and adds it to the call log. A `value` of 0 asks for one that no other call has. */
static struct call *make_logged_call(struct worker *worker, enum operation operation,
                                     uint64_t value)
{
    struct call *call = &worker->calls[worker->count++];

    *call = (struct call){
        .operation = operation,
        .variant = random_below(worker, 6),
        .site = random_below(worker, 2) * 2 + (random_below(worker, 3) == 0),
        .value = value ? value : UNIQUE_VALUE_BASE + worker->count * THREAD_COUNT + worker->number,
        .parent = *innermost_span(worker),
        .by_scope = operation == SCOPE,
        .in_fiber = worker->fiber != NULL,
    };
    call->muted = can_be_muted(operation) && call->site % 2 && run.noisy_is_muted;
    call->before = stress_now();
    /* Both increments pair with the loads in wait_for_calls_in_progress(). */
    __atomic_fetch_add(&worker->call_sequence, 1, __ATOMIC_SEQ_CST);
    make_interruptible_call(worker, call);
    __atomic_fetch_add(&worker->call_sequence, 1, __ATOMIC_SEQ_CST);
    call->after = stress_now();
    return call;
}

/* With END, or with NEXT, which begins another span in its place. */
static void end_span(struct worker *worker, enum operation operation)
{
    struct call *span = *innermost_span(worker);
    struct call *call = span->end = make_logged_call(worker, operation, 0);

    call->parent = span->parent;
    call->by_scope = span->by_scope;
    call->scope_id = span->scope_id;
    *innermost_span(worker) = operation == NEXT ? call : span->parent;
}

/* The deeper the spans nest, the likelier an end is. */
static void begin_or_end_span(struct worker *worker)
{
    unsigned depth = 0;

    for (const struct call *span = *innermost_span(worker); span; span = span->parent)
        depth++;
    if (depth && random_below(worker, 4) == 0)
        end_span(worker, NEXT);
    else if (random_below(worker, DEPTH_MAX) < depth)
        end_span(worker, END);
    else
        *innermost_span(worker) =
            make_logged_call(worker, random_below(worker, 2) ? SCOPE : BEGIN, 0);
}

static void begin_flow(struct worker *worker, struct task *flow)
{
    /*
     * After a drop, the drain takes an id that is used again within CT_SKEW for a lagging counter,
     * and moves the marker. Only on the scaled clock does the marker then stay within its call.
     */
    if (!flow->flow_id || random_below(worker, 2) || !(run.features & NEEDS_SCALED_CLOCK))
        flow->flow_id = cactus_trace_flow_id();
    flow->begin = make_logged_call(worker, FLOW_BEGIN, flow->flow_id);
}

static void advance_flow(struct worker *worker, struct task *flow)
{
    if (!try_lock(&flow->locked))
        return;
    if (!flow->begin) {
        begin_flow(worker, flow);
    } else if (random_below(worker, 2)) {
        make_logged_call(worker, FLOW_STEP, flow->flow_id);
    } else {
        make_logged_call(worker, FLOW_END, flow->flow_id);
        flow->begin = NULL;
    }
    unlock(&flow->locked);
}

static void begin_or_end_range(struct worker *worker, struct task *range)
{
    if (!try_lock(&range->locked))
        return;
    if (range->begin) {
        range->begin->end = make_logged_call(worker, RANGE_END, range->begin->value);
        range->begin = NULL;
    } else {
        range->begin = make_logged_call(worker, RANGE_BEGIN, 0);
    }
    unlock(&range->locked);
}

/* Enters `to` if it is free, even straight from another fiber; otherwise returns to the thread. */
static void switch_fiber(struct worker *worker, struct stress_fiber *to)
{
    struct stress_fiber *from = worker->fiber;

    /* A known limit: a fiber that was entered before the window must be left explicitly. */
    if (to && ((from && run.features & WITH_TOGGLES) || !try_lock(&to->locked)))
        to = NULL;
    if (to)
        make_logged_call(worker, FIBER_ENTER, (uint64_t)(to - fibers) + 1);
    else if (from)
        make_logged_call(worker, FIBER_LEAVE, 0);
    worker->fiber = to;
    if (from)
        unlock(&from->locked);
}

void make_random_call(struct worker *worker)
{
    static const enum operation point_events[] = {COUNTER, INSTANT, FRAME, LOG, SNAPSHOT};
    unsigned percent = random_below(worker, 100);

    if (percent < 12 && *innermost_span(worker))
        make_logged_call(worker, ARG, 0);
    else if (percent >= 12 && percent < 27)
        make_logged_call(worker, point_events[random_below(worker, CT_COUNT(point_events))], 0);
    else if (percent >= 27 && percent < 35)
        advance_flow(worker, &flows[random_below(worker, TASK_COUNT)]);
    else if (percent >= 35 && percent < 40 && (run.features & WITH_RANGES))
        begin_or_end_range(worker, &ranges[random_below(worker, TASK_COUNT)]);
    else if (percent >= 40 && percent < 48 && (run.features & WITH_FIBERS))
        switch_fiber(worker,
                     random_below(worker, 2) ? &fibers[random_below(worker, FIBER_COUNT)] : NULL);
    else
        begin_or_end_span(worker);
}

void end_open_spans(struct worker *worker)
{
    switch_fiber(worker, NULL);
    while (worker->innermost)
        end_span(worker, END);
}
