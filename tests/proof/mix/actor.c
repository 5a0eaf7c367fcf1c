/* Chooses a thread's next call, as a correct program might, and notes it in the diary. */
#include <cactus_trace/cactus_trace.h>
#include <string.h>

#include "proof/mix/mix.h"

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

static struct fiber fibers[FIBERS];
static struct task flows[TASKS], ranges[TASKS];

void mix_actors_reset(void)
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

static unsigned below(struct actor *actor, unsigned limit)
{
    return (unsigned)ct_prng_below(&actor->random, limit);
}

static struct call **innermost(struct actor *actor)
{
    return actor->fiber ? &actor->fiber->innermost : &actor->innermost;
}

/* Makes and notes a call. A `value` of 0 asks for one that no other call has. */
static struct call *make(struct actor *actor, enum verb verb, uint64_t value)
{
    struct call *call = &actor->calls[actor->count++];
    bool has_category = verb != END && verb != LOG && verb != SNAPSHOT && verb < ENTER;

    *call = (struct call){
        .verb = verb,
        .form = below(actor, 6),
        .site = below(actor, 2) * 2 + (below(actor, 3) == 0),
        .value = value ? value : (UINT64_C(1) << 52) + actor->count * ACTORS + actor->number,
        .parent = *innermost(actor),
        .by_scope = verb == SCOPE,
        .in_fiber = actor->fiber != NULL,
    };
    call->muted = has_category && call->site % 2 && mix.noisy_is_muted;
    call->before = mix_now();
    __atomic_fetch_add(&actor->edges, 1, __ATOMIC_SEQ_CST);
    mix_signals_call(actor, call);
    __atomic_fetch_add(&actor->edges, 1, __ATOMIC_SEQ_CST);
    call->after = mix_now();
    return call;
}

static void end_span(struct actor *actor, enum verb verb)
{
    struct call *span = *innermost(actor);
    struct call *call = span->end = make(actor, verb, 0);

    call->parent = span->parent;
    call->by_scope = span->by_scope;
    *innermost(actor) = verb == NEXT ? call : span->parent;
}

static void act_on_spans(struct actor *actor)
{
    unsigned depth = 0;

    for (const struct call *span = *innermost(actor); span; span = span->parent)
        depth++;
    if (depth && below(actor, 4) == 0)
        end_span(actor, NEXT);
    else if (below(actor, DEPTH) < depth)
        end_span(actor, END);
    else
        *innermost(actor) = make(actor, below(actor, 2) ? SCOPE : BEGIN, 0);
}

/* After a drop, an id that is used again within CT_SKEW looks like a core that lags. */
static void act_on_flow(struct actor *actor, struct task *task)
{
    if (!take(&task->taken))
        return;
    if (!task->flow || (!task->begin && (below(actor, 2) || !(mix.features & FINE_CLOCK))))
        task->flow = cactus_trace_flow_id();
    if (!task->begin)
        task->begin = make(actor, FLOW_BEGIN, task->flow);
    else if (make(actor, below(actor, 2) ? FLOW_STEP : FLOW_END, task->flow)->verb == FLOW_END)
        task->begin = NULL;
    give(&task->taken);
}

static void act_on_range(struct actor *actor, struct task *task)
{
    if (!take(&task->taken))
        return;
    if (task->begin) {
        task->begin->end = make(actor, RANGE_END, task->begin->value);
        task->begin = NULL;
    } else {
        task->begin = make(actor, RANGE_BEGIN, 0);
    }
    give(&task->taken);
}

/* Goes to that fiber if it is free, even straight from another; otherwise back to the thread. */
static void switch_fiber(struct actor *actor, struct fiber *to)
{
    struct fiber *from = actor->fiber;

    /* Nothing can tell that an entry leaves a fiber from before the window. */
    if (to && ((from && mix.features & WITH_TOGGLES) || !take(&to->taken)))
        to = NULL;
    if (to || from)
        make(actor, to ? ENTER : LEAVE, to ? (uint64_t)(to - fibers) + 1 : 0);
    actor->fiber = to;
    if (from)
        give(&from->taken);
}

void mix_act(struct actor *actor)
{
    unsigned roll = below(actor, 100);

    if (roll < 12 && *innermost(actor))
        make(actor, ARG, 0);
    else if (roll >= 12 && roll < 27)
        make(actor, COUNTER + below(actor, SNAPSHOT - COUNTER + 1), 0);
    else if (roll >= 27 && roll < 35)
        act_on_flow(actor, &flows[below(actor, TASKS)]);
    else if (roll >= 35 && roll < 40 && (mix.features & WITH_RANGES))
        act_on_range(actor, &ranges[below(actor, TASKS)]);
    else if (roll >= 40 && roll < 48 && (mix.features & WITH_FIBERS))
        switch_fiber(actor, below(actor, 2) ? &fibers[below(actor, FIBERS)] : NULL);
    else
        act_on_spans(actor);
}

void mix_wind_up(struct actor *actor)
{
    switch_fiber(actor, NULL);
    while (actor->innermost)
        end_span(actor, END);
}
