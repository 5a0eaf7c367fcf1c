/*
 * Checks the events of one run against the workers' call logs. Every event must come from exactly
 * one call, spans must nest as their calls did, and recorded + dropped must equal attempted.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "proof/stress/stress.h"
#include "stream/kinds.h"
#include "stream/site.h"

#define TRACKS_MAX 4096
#define TIME_SLACK 8 /* ns that the drain may add to keep equal times apart */

struct checked_track {
    struct worker *worker; /* NULL for a lane */
    unsigned depth;
    struct call *open[2 * DEPTH_MAX]; /* NULL for a fiber's run or a handler's span */
};

/* Some calls need not count, such as those at a window's edge, so the attempts are a range. */
struct event_count {
    uint64_t recorded_or_dropped;
    uint64_t attempted_min, attempted_max;
};

static struct checked_track tracks[TRACKS_MAX];
static struct event_count counts[THREAD_COUNT][2]; /* by worker, then by whether they are spans */

#define REQUIRE(condition, problem)                                                                \
    ((condition) ? (void)0                                                                         \
                 : fail_check(problem ": \"%s\" at %" PRIu64 " on track %u",                       \
                              ct_kinds[event->kind].name, event->time, event->track))

/* A slow output counts its losses on lanes too, and takes a range for a span: so one count. */
static struct event_count *count_for(const struct worker *worker, bool is_span)
{
    return run.features & SLOW_OUTPUT ? &counts[0][0] : &counts[worker->number][is_span];
}

static bool begins_a_span(const struct call *call)
{
    return call->operation == SCOPE || call->operation == BEGIN || call->operation == NEXT;
}

/* The window that was open for the whole of the call, or NULL. */
static const struct window *window_around(const struct call *call)
{
    for (size_t i = 0; call && i < run.window_count; i++)
        if (call->before >= run.windows[i].open && call->after <= run.windows[i].closing)
            return &run.windows[i];
    return NULL;
}

static bool overlaps_a_window(const struct call *call)
{
    for (size_t i = 0; i < run.window_count; i++)
        if (call->after >= run.windows[i].opening && call->before <= run.windows[i].closed)
            return true;
    return false;
}

static bool is_during(const struct call *call, uint64_t time)
{
    return call && time >= call->before && time <= call->after + TIME_SLACK;
}

static struct call *call_at(struct worker *worker, uint64_t time)
{
    size_t low = 0;

    for (size_t high = worker->count; high - low > 1;) {
        size_t middle = (low + high) / 2;

        if (worker->calls[middle].before <= time)
            low = middle;
        else
            high = middle;
    }
    return is_during(&worker->calls[low], time) ? &worker->calls[low] : NULL;
}

static struct call *call_with_value(uint64_t value)
{
    uint64_t serial = value - UNIQUE_VALUE_BASE;
    struct worker *worker = &run.workers[serial % THREAD_COUNT];
    uint64_t index = serial / THREAD_COUNT - 1;

    return index < worker->count ? &worker->calls[index] : NULL;
}

static uint64_t value_of(const struct ct_event *event)
{
    if (event->length)
        return strtoull(event->value.text, NULL, 10);
    return event->flags & CT_REAL ? (uint64_t)event->value.real : event->value.id;
}

/* Whether make_call() passes the call's value on. A span's is its run-time name or its budget. */
static bool passes_its_value(const struct call *call)
{
    if (call->operation == SCOPE || call->operation == BEGIN)
        return call->variant <= 1;
    return call->operation != NEXT && call->operation != INSTANT && call->operation != FRAME;
}

/* Finds the call that made the event, and checks the event's kind, value and name against it. */
static struct call *match_call(const struct ct_event *event, struct worker *worker)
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
    /* An argument has no time of its own. It and a range are found by their unique values. */
    bool by_value = event->kind == CT_ARG || (event->kind == CT_BEGIN && event->flags & CT_ID);
    struct call *call = by_value ? call_with_value(value_of(event)) : call_at(worker, event->time);

    REQUIRE(call && kinds[call->operation] == event->kind,
            "wrong event: no call made it at that time");
    REQUIRE(!call->seen && !call->muted, "wrong event: it comes twice, or was muted");
    call->seen = true;
    REQUIRE(!passes_its_value(call) || value_of(event) == call->value,
            "wrong event: its value is not the call's");
    REQUIRE(call->operation == LOG || call->operation == SNAPSHOT ||
                strcmp(ct_site(event->site)->name, site_name(call->site)) == 0,
            "wrong event: its name is not the call's");
    return call;
}

/* Each open span must be an ancestor of the call, in order. Dropped ancestors may be missing. */
static void check_ancestors(const struct ct_event *event, const struct call *call)
{
    const struct checked_track *track = &tracks[event->track];
    const struct call *ancestor = call->parent;

    for (unsigned depth = track->depth; depth-- > 0; ancestor = ancestor->parent) {
        while (ancestor && ancestor != track->open[depth])
            ancestor = ancestor->parent;
        REQUIRE(ancestor, "wrong nesting: a span is inside one that is not its ancestor");
    }
}

static void check_end(const struct ct_event *event, struct stress_totals *totals)
{
    struct checked_track *track = &tracks[event->track];
    const struct call *span = track->open[--track->depth];

    if (!span)
        return;
    if (!(event->flags & CT_CUT)) {
        REQUIRE(is_during(span->end, event->time), "wrong nesting: a span has another's end");
    } else if (window_around(span) && window_around(span) == window_around(span->end)) {
        /* A fiber or a range can end on a thread whose ring keeps no room for that end. */
        REQUIRE(span->in_fiber || span->operation == RANGE_BEGIN,
                "wrong cut: a span began and ended inside its window");
        totals->cut++;
    }
}

/* Any event that a record call makes, other than an end. */
static void check_recorded_event(const struct ct_event *event, struct stress_totals *totals)
{
    struct checked_track *track = &tracks[event->track];
    struct worker *worker = tracks[event->thread].worker;
    const char *name = ct_site(event->site)->name;
    bool is_logged = strcmp(name, HANDLER_NAME) != 0 && strcmp(name, FIBER_NAME) != 0;

    REQUIRE(worker, "wrong event: its thread is not a worker");

    struct call *call = is_logged ? match_call(event, worker) : NULL;
    bool is_range = call && call->operation == RANGE_BEGIN;

    totals->recorded++;
    count_for(worker, event->kind == CT_BEGIN && !is_range)->recorded_or_dropped++;
    if (event->kind == CT_ARG)
        REQUIRE(track->open[track->depth - 1] == (call ? call->parent : NULL),
                "wrong nesting: an argument is on another span");
    if (event->kind != CT_BEGIN)
        return;
    if (call && !is_range)
        check_ancestors(event, call);
    REQUIRE(track->depth < CT_COUNT(track->open), "wrong nesting: too many spans are open");
    track->open[track->depth++] = call;
}

static void declare_track(const struct ct_event *event)
{
    const struct ct_track *info = event->value.payload;

    tracks[event->track].worker = NULL;
    for (size_t i = 0; i < THREAD_COUNT; i++)
        if (run.workers[i].tid == info->tid)
            tracks[event->track].worker = &run.workers[i];
}

static void count_loss(const struct ct_event *event, struct stress_totals *totals)
{
    const struct ct_loss *loss = event->value.payload;
    const struct worker *worker = tracks[event->track].worker;

    REQUIRE(worker || (run.features & SLOW_OUTPUT), "wrong event: a loss is not on its thread");
    count_for(worker, true)->recorded_or_dropped += loss->spans;
    count_for(worker, false)->recorded_or_dropped += loss->events;
    totals->dropped += loss->spans + loss->events;
}

/* Whether the call must be recorded or counted as dropped. docs/guarantees.md has exceptions. */
static bool must_count(const struct call *call)
{
    const struct window *window = window_around(call);
    bool toggles = run.features & WITH_TOGGLES;

    /* An argument is left out along with its span, if that is muted or outside the window. */
    if (call->operation == ARG)
        return window && window == window_around(call->parent) && !call->parent->muted &&
               !(toggles && call->in_fiber);
    /* A fiber's entry waits for room in the ring, and the window may close first. */
    return window && call->operation != RANGE_END && !(toggles && call->operation == FIBER_ENTER);
}

static void count_attempts(const struct worker *worker)
{
    for (const struct call *call = worker->calls; call < worker->calls + worker->count; call++) {
        struct event_count *count =
            count_for(worker, begins_a_span(call) || call->operation == FIBER_ENTER);

        if (call->muted || call->operation == END || call->operation == FIBER_LEAVE)
            continue;
        count->attempted_min += must_count(call);
        count->attempted_max += overlaps_a_window(call);
    }
    for (int is_span = 0; is_span < 2; is_span++) {
        uint64_t by_handlers = worker->handler_runs * (is_span ? 1 : 2);

        /* Handlers have no call log, so with toggles any of them may have been outside a window. */
        count_for(worker, is_span)->attempted_min += run.features & WITH_TOGGLES ? 0 : by_handlers;
        count_for(worker, is_span)->attempted_max += by_handlers;
    }
}

static void check_counts(struct stress_totals *totals)
{
    bool exact = true;

    for (size_t i = 0; i < THREAD_COUNT; i++)
        count_attempts(&run.workers[i]);
    for (size_t i = 0; i < 2 * THREAD_COUNT; i++) {
        const struct event_count *count = &counts[i / 2][i % 2];

        if (count->recorded_or_dropped < count->attempted_min ||
            count->recorded_or_dropped > count->attempted_max)
            fail_check("wrong count of %s: recorded + dropped is %" PRIu64 ", but %" PRIu64
                       " to %" PRIu64 " were attempted",
                       i % 2 ? "spans" : "events", count->recorded_or_dropped, count->attempted_min,
                       count->attempted_max);
        exact &= count->attempted_min == count->attempted_max;
    }
    totals->exact_runs += exact;
}

void check_trace(struct stress_totals *totals)
{
    size_t count;
    const struct ct_event *events = memory_sink_events(&count);

    memset(counts, 0, sizeof counts);
    for (const struct ct_event *event = events; event < events + count; event++) {
        REQUIRE(event->track < TRACKS_MAX, "wrong event: too many tracks");
        if (event->kind == CT_TRACK)
            declare_track(event);
        else if (event->kind == CT_END)
            check_end(event, totals);
        else if (event->kind == CT_DROPPED)
            count_loss(event, totals);
        else if (!ct_event_is(event, CT_STRUCTURAL))
            check_recorded_event(event, totals);
    }
    check_counts(totals);
}
