/* Holds the trace against the diaries. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "proof/stress/stress.h"
#include "stream/site.h"

#define TRACKS 4096
#define BUMPS 8 /* ns that the drain may add to keep equal times apart */

struct track {
    struct worker *worker; /* NULL for a lane */
    unsigned depth;
    struct call *open[2 * DEPTH_MAX]; /* NULL for a fiber's run or a handler's span */
};

/* Recorded plus dropped must lie between the calls that must count and those that may. */
struct account {
    uint64_t found, least, most;
};

static struct track tracks[TRACKS];
static struct account accounts[THREAD_COUNT][2];

#define REQUIRE(condition, fault)                                                                  \
    ((condition) ? (void)0                                                                         \
                 : fail_check(fault ": kind %u at %" PRIu64 " on track %u", event->kind,           \
                              event->time, event->track))

/* A slow output counts its losses on lanes too, and takes a range for a span. */
static struct account *account_of(const struct worker *worker, bool span)
{
    return run.features & SLOW_OUTPUT ? &accounts[0][0] : &accounts[worker->number][span];
}

static const struct window *window_around(const struct call *call)
{
    for (const struct window *it = run.windows; call && it < run.windows + run.window_count; it++)
        if (call->before >= it->open && call->after <= it->closing)
            return it;
    return NULL;
}

static bool touches_a_window(const struct call *call)
{
    for (const struct window *it = run.windows; it < run.windows + run.window_count; it++)
        if (call->after >= it->opening && call->before <= it->closed)
            return true;
    return false;
}

static bool is_during(const struct call *call, uint64_t time)
{
    return call && time >= call->before && time <= call->after + BUMPS;
}

static struct call *call_at(struct worker *worker, uint64_t time)
{
    size_t low = 0;

    for (size_t high = worker->count; high - low > 1;) {
        size_t middle = (low + high) / 2;

        *(worker->calls[middle].before <= time ? &low : &high) = middle;
    }
    return is_during(&worker->calls[low], time) ? &worker->calls[low] : NULL;
}

static uint64_t value_of(const struct ct_event *event)
{
    if (event->length)
        return strtoull(event->value.text, NULL, 10);
    return event->flags & CT_REAL ? (uint64_t)event->value.real : event->value.id;
}

/* An argument has no time of its own, but its value says which call it is. */
static struct call *call_with(uint64_t value)
{
    uint64_t serial = value - (UINT64_C(1) << 52);
    struct worker *worker = &run.workers[serial % THREAD_COUNT];

    return serial / THREAD_COUNT - 1 < worker->count ? &worker->calls[serial / THREAD_COUNT - 1]
                                                     : NULL;
}

static struct call *identify(const struct ct_event *event, struct worker *worker)
{
    static const uint8_t kinds[OPERATION_COUNT] = {
        [SCOPE] = CT_BEGIN,         [BEGIN] = CT_BEGIN,
        [NEXT] = CT_BEGIN,          [ARG] = CT_ARG,
        [COUNTER] = CT_COUNTER,     [INSTANT] = CT_INSTANT,
        [FRAME] = CT_FRAME,         [LOG] = CT_LOG,
        [SNAPSHOT] = CT_SNAPSHOT,   [FLOW_END] = CT_FLOW_END,
        [FLOW_STEP] = CT_FLOW_STEP, [FLOW_BEGIN] = CT_FLOW_BEGIN,
        [RANGE_BEGIN] = CT_BEGIN,
    };
    bool by_value = event->kind == CT_ARG || (event->kind == CT_BEGIN && event->flags & CT_ID);
    struct call *call = by_value ? call_with(value_of(event)) : call_at(worker, event->time);

    REQUIRE(call && kinds[call->operation] == event->kind,
            "an event that no call made at that time");
    REQUIRE(!call->seen && !call->muted, "an event comes twice, or is muted");
    call->seen = true;

    bool is_plain = call->operation == NEXT || call->operation == INSTANT ||
                    call->operation == FRAME || (call->operation <= BEGIN && call->variant > 1);

    REQUIRE(is_plain || value_of(event) == call->value, "a wrong value");
    REQUIRE(call->operation == LOG || call->operation == SNAPSHOT ||
                strcmp(ct_site(event->site)->name, site_name(call->site)) == 0,
            "a wrong name");
    return call;
}

static void check_ancestry(const struct ct_event *event, const struct call *call)
{
    const struct track *track = &tracks[event->track];
    const struct call *ancestor = call->parent;

    /* Only spans that were left out may be missing from the chain. */
    for (unsigned depth = track->depth; depth-- > 0; ancestor = ancestor->parent) {
        while (ancestor && ancestor != track->open[depth])
            ancestor = ancestor->parent;
        REQUIRE(ancestor, "a span has a false parent");
    }
}

static void judge_end(const struct ct_event *event, struct totals *totals)
{
    struct track *track = &tracks[event->track];
    const struct call *span = track->open[--track->depth];

    if (!span)
        return;
    if (!(event->flags & CT_CUT)) {
        REQUIRE(is_during(span->end, event->time), "a span has another's end");
    } else if (window_around(span) && window_around(span) == window_around(span->end)) {
        /* A fiber or a range can end on a thread that holds no room for it. */
        REQUIRE(span->in_fiber || span->operation == RANGE_BEGIN,
                "a span is cut inside its window");
        totals->cut++;
    }
}

static void judge_record(const struct ct_event *event, struct totals *totals)
{
    struct track *track = &tracks[event->track];
    struct worker *worker = tracks[event->thread].worker;
    const char *name = ct_site(event->site)->name;
    bool is_noted = strcmp(name, HANDLER_NAME) != 0 && strcmp(name, "fiber") != 0;

    REQUIRE(worker, "an event of no thread's");

    struct call *call = is_noted ? identify(event, worker) : NULL;
    bool is_range = call && call->operation == RANGE_BEGIN;

    totals->recorded++;
    account_of(worker, event->kind == CT_BEGIN && !is_range)->found++;
    if (event->kind == CT_ARG)
        REQUIRE(track->open[track->depth - 1] == (call ? call->parent : NULL),
                "an argument is on another span");
    if (event->kind != CT_BEGIN)
        return;
    if (call && !is_range)
        check_ancestry(event, call);
    REQUIRE(track->depth < CT_COUNT(track->open), "spans pile up");
    track->open[track->depth++] = call;
}

static void judge_track(const struct ct_event *event)
{
    const struct ct_track *info = event->value.payload;

    tracks[event->track].worker = NULL;
    for (struct worker *worker = run.workers; worker < run.workers + THREAD_COUNT; worker++)
        if (worker->tid == info->tid)
            tracks[event->track].worker = worker;
}

static void judge_loss(const struct ct_event *event, struct totals *totals)
{
    const struct ct_loss *loss = event->value.payload;
    const struct worker *worker = tracks[event->track].worker;

    REQUIRE(worker || (run.features & SLOW_OUTPUT), "a loss is not on its thread");
    account_of(worker, true)->found += loss->spans;
    account_of(worker, false)->found += loss->events;
    totals->dropped += loss->spans + loss->events;
}

/* What hangs on a span or a range that is not in the window is left out, and need not count. */
static bool must_count(const struct call *call)
{
    const struct window *window = window_around(call);
    bool toggles = run.features & WITH_TOGGLES;

    if (call->operation == ARG)
        return window && window == window_around(call->parent) && !call->parent->muted &&
               !(toggles && call->in_fiber);
    /* An entry waits for room, and the window may close first. */
    return window && call->operation != RANGE_END && !(toggles && call->operation == FIBER_ENTER);
}

static void count_attempts(const struct worker *worker)
{
    uint64_t handled = worker->handler_runs;

    for (const struct call *call = worker->calls; call < worker->calls + worker->count; call++) {
        struct account *account =
            account_of(worker, call->operation <= NEXT || call->operation == FIBER_ENTER);

        if (call->muted || call->operation == END || call->operation == FIBER_LEAVE)
            continue;
        account->least += must_count(call);
        account->most += touches_a_window(call);
    }
    for (int span = 0; span < 2; span++) {
        account_of(worker, span)->least += run.features & WITH_TOGGLES ? 0 : handled * (2 - span);
        account_of(worker, span)->most += handled * (2 - span);
    }
}

void check_trace(struct totals *totals)
{
    size_t count;
    const struct ct_event *events = memory_sink_events(&count);
    bool exact = true;

    memset(accounts, 0, sizeof accounts);
    for (const struct ct_event *event = events; event < events + count; event++) {
        REQUIRE(event->track < TRACKS, "too many tracks");
        if (event->kind == CT_TRACK)
            judge_track(event);
        else if (event->kind == CT_END)
            judge_end(event, totals);
        else if (event->kind == CT_DROPPED)
            judge_loss(event, totals);
        else if (event->kind != CT_TRACK_END && event->kind < CT_PROGRESS)
            judge_record(event, totals);
    }
    for (size_t i = 0; i < THREAD_COUNT; i++)
        count_attempts(&run.workers[i]);
    for (size_t i = 0; i < 2 * THREAD_COUNT; i++) {
        const struct account *it = &accounts[i / 2][i % 2];

        if (it->found < it->least || it->found > it->most)
            fail_check("recorded + dropped is %" PRIu64 ", but %" PRIu64 " to %" PRIu64
                       " %s were attempted",
                       it->found, it->least, it->most, i % 2 ? "spans" : "events");
        exact &= it->least == it->most;
    }
    totals->exact_runs += exact;
}
