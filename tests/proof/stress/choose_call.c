/* Chooses a thread's next call, as a correct program might, and notes it in the diary. */
#include <cactus_trace/cactus_trace.h>
#include <string.h>

#include "proof/stress/stress.h"

#define TASKS 6

/* Whatever passes between threads has a flag that says who may touch it. */
struct fiber {
    bool taken;
    struct call *innermost;
};

struct task {
    bool taken;
    struct call *begin;
    uint64_t flow;
};

static struct fiber fibers[FIBER_COUNT];
static struct task flows[TASKS], ranges[TASKS];

void reset_shared_objects(void)
{
    memset(fibers, 0, sizeof fibers);
    memset(flows, 0, sizeof flows);
    memset(ranges, 0, sizeof ranges);
}

static bool take(bool *taken)
{
    return !__atomic_exchange_n(taken, true, __ATOMIC_ACQUIRE); /* pairs with give() */
}

static void give(bool *taken)
{
    __atomic_store_n(taken, false, __ATOMIC_RELEASE);
}

static unsigned below(struct worker *worker, unsigned limit)
{
    return (unsigned)ct_prng_below(&worker->random, limit);
}

static struct call **innermost(struct worker *worker)
{
    return worker->fiber ? &worker->fiber->innermost : &worker->innermost;
}

/* Makes and notes a call. A `value` of 0 asks for one that no other call has. */
static struct call *make(struct worker *worker, enum operation operation, uint64_t value)
{
    struct call *call = &worker->calls[worker->count++];
    bool has_category =
        operation != END && operation != LOG && operation != SNAPSHOT && operation < FIBER_ENTER;

    *call = (struct call){
        .operation = operation,
        .variant = below(worker, 6),
        .site = below(worker, 2) * 2 + (below(worker, 3) == 0),
        .value =
            value ? value : (UINT64_C(1) << 52) + worker->count * THREAD_COUNT + worker->number,
        .parent = *innermost(worker),
        .by_scope = operation == SCOPE,
        .in_fiber = worker->fiber != NULL,
    };
    call->muted = has_category && call->site % 2 && run.noisy_is_muted;
    call->before = stress_now();
    __atomic_fetch_add(&worker->call_sequence, 1, __ATOMIC_SEQ_CST);
    make_interruptible_call(worker, call);
    __atomic_fetch_add(&worker->call_sequence, 1, __ATOMIC_SEQ_CST);
    call->after = stress_now();
    return call;
}

static void end_span(struct worker *worker, enum operation operation)
{
    struct call *span = *innermost(worker);
    struct call *call = span->end = make(worker, operation, 0);

    call->parent = span->parent;
    call->by_scope = span->by_scope;
    *innermost(worker) = operation == NEXT ? call : span->parent;
}

static void act_on_spans(struct worker *worker)
{
    unsigned depth = 0;

    for (const struct call *span = *innermost(worker); span; span = span->parent)
        depth++;
    if (depth && below(worker, 4) == 0)
        end_span(worker, NEXT);
    else if (below(worker, DEPTH_MAX) < depth)
        end_span(worker, END);
    else
        *innermost(worker) = make(worker, below(worker, 2) ? SCOPE : BEGIN, 0);
}

/* After a drop, an id that is used again within CT_SKEW looks like a core that lags. */
static void act_on_flow(struct worker *worker, struct task *task)
{
    if (!take(&task->taken))
        return;
    if (!task->flow || (!task->begin && (below(worker, 2) || !(run.features & NEEDS_SCALED_CLOCK))))
        task->flow = cactus_trace_flow_id();
    if (!task->begin)
        task->begin = make(worker, FLOW_BEGIN, task->flow);
    else if (make(worker, below(worker, 2) ? FLOW_STEP : FLOW_END, task->flow)->operation ==
             FLOW_END)
        task->begin = NULL;
    give(&task->taken);
}

static void act_on_range(struct worker *worker, struct task *task)
{
    if (!take(&task->taken))
        return;
    if (task->begin) {
        task->begin->end = make(worker, RANGE_END, task->begin->value);
        task->begin = NULL;
    } else {
        task->begin = make(worker, RANGE_BEGIN, 0);
    }
    give(&task->taken);
}

/* Goes to that fiber if it is free, even straight from another; otherwise back to the thread. */
static void switch_fiber(struct worker *worker, struct fiber *to)
{
    struct fiber *from = worker->fiber;

    /* Nothing can tell that an entry leaves a fiber from before the window. */
    if (to && ((from && run.features & WITH_TOGGLES) || !take(&to->taken)))
        to = NULL;
    if (to || from)
        make(worker, to ? FIBER_ENTER : FIBER_LEAVE, to ? (uint64_t)(to - fibers) + 1 : 0);
    worker->fiber = to;
    if (from)
        give(&from->taken);
}

void make_random_call(struct worker *worker)
{
    unsigned roll = below(worker, 100);

    if (roll < 12 && *innermost(worker))
        make(worker, ARG, 0);
    else if (roll >= 12 && roll < 27)
        make(worker, COUNTER + below(worker, SNAPSHOT - COUNTER + 1), 0);
    else if (roll >= 27 && roll < 35)
        act_on_flow(worker, &flows[below(worker, TASKS)]);
    else if (roll >= 35 && roll < 40 && (run.features & WITH_RANGES))
        act_on_range(worker, &ranges[below(worker, TASKS)]);
    else if (roll >= 40 && roll < 48 && (run.features & WITH_FIBERS))
        switch_fiber(worker, below(worker, 2) ? &fibers[below(worker, FIBER_COUNT)] : NULL);
    else
        act_on_spans(worker);
}

void end_open_spans(struct worker *worker)
{
    switch_fiber(worker, NULL);
    while (worker->innermost)
        end_span(worker, END);
}
