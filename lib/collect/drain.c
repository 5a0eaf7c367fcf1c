/* Windows and passes. */
#include <string.h>

#include "base/alloc.h"
#include "collect/state.h"
#include "record/clock.h"
#include "record/registry.h"
#include "stream/process.h"

#define PERIOD_MAX (20 * CT_MS)
#define PERIOD_MIN (250 * CT_US)
#define IDLE_PROGRESS (100 * CT_MS)
#define HUNG_AFTER (100 * CT_MS) /* past its budget; sooner, and a late span is marked twice */
#define FUTURE_SLACK 65536       /* ticks */

struct ct_drain *ct_drain_new(struct ct_sink *sink, bool sched)
{
    struct ct_drain *drain = ct_alloc(sizeof *drain);

    if (!drain)
        return NULL;
    drain->sink = sink;
    drain->sched = sched;
    ct_process_describe(&drain->process);
    ct_flow_matcher_init(&drain->flows);
    ct_async_ranges_init(&drain->ranges, &drain->timeline);
    ct_fibers_clear(&drain->fibers);
    return drain;
}

void ct_drain_free(struct ct_drain *drain)
{
    if (!drain)
        return;
    for (size_t i = 0; i < drain->stack_count; i++)
        ct_free(drain->stacks[i].marks);
    ct_free(drain->stacks);
    ct_free(drain->readers);
    ct_free(drain->waiting);
    ct_flow_matcher_free(&drain->flows);
    ct_site_cache_free(&drain->sites);
    ct_stream_builder_free(&drain->timeline);
    ct_free(drain);
}

static void send(struct ct_drain *drain)
{
    struct ct_error error;

    ct_batch_send(&drain->timeline.batch, NULL);
    ct_sink_flush(drain->sink, &error);
}

/* Losses from before the window are not its own. */
static void start_reader(struct ct_ring_reader *reader, bool skip_unread)
{
    struct ct_loss_counter nested = ct_loss_counter_read(&reader->ring->nested);

    reader->full_reported = (struct ct_loss){reader->full.spans, reader->full.events};
    reader->nested_reported = (struct ct_loss){nested.spans, nested.events};
    if (skip_unread)
        ct_ring_consume(reader->ring, reader->at = reader->head);
}

void ct_drain_open(struct ct_drain *drain, enum ct_opening opening)
{
    if (opening != CT_OPEN_AT_ONCE) {
        ct_registry_set_reading(true);
        ct_timebase_reset(&drain->timebase, ct_clock_sample_now());
    }
    __atomic_fetch_add(&ct_producers.window, 1, __ATOMIC_RELAXED);
    drain->open = true;
    drain->saw_everything = opening == CT_OPEN_AT_INIT;
    drain->floor = drain->progress = drain->budgets_checked_until = drain->timebase.to.ns;
    drain->period = CT_MS;
    drain->own_track = CT_NO_TRACK;
    drain->has_budgets = drain->pool_was_empty = false;
    drain->lost = (struct ct_loss){0};
    drain->process.wall_offset = ct_wall_offset();
    memset(drain->misuse, 0, sizeof drain->misuse);
    ct_site_cache_clear(&drain->sites);
    ct_stream_builder_reset(&drain->timeline, drain->sink);
    ct_ringless_open(drain);
    ct_ring_readers_find(drain);
    for (size_t i = 0; i < drain->reader_count; i++)
        start_reader(drain->readers[i], opening != CT_OPEN_AT_ONCE);
    send(drain);
}

/* Aims to come back before any ring is a sixteenth full. */
static uint64_t choose_period(const struct ct_drain *drain)
{
    uint64_t elapsed = CT_MAX(drain->timebase.to.ns - drain->timebase.from.ns, PERIOD_MIN);
    uint64_t period = CT_MIN(2 * drain->period, PERIOD_MAX);

    for (size_t i = 0; i < drain->reader_count; i++) {
        const struct ct_ring_reader *reader = drain->readers[i];
        uint64_t words = ct_ring_words(reader->ring);
        uint64_t used = ct_ring_distance(reader->ring, reader->at, reader->head);

        if (used)
            period = CT_MIN(period, (uint64_t)((ct_u128)elapsed * words / 16 / used));
        /* A small ring could not take a sudden burst; and a short-lived thread's is needed back. */
        period = CT_MIN(period, CT_MAX(words * 64, CT_MS));
        if (reader->gone && ct_pool_is_low())
            period = CT_MIN(period, CT_MS);
    }
    return CT_MAX(period, PERIOD_MIN);
}

static void mark_progress(struct ct_drain *drain, bool had_events)
{
    struct ct_event progress = ct_event_at(CT_PROGRESS, 0, drain->floor);

    if (had_events || drain->floor - drain->progress >= IDLE_PROGRESS) {
        ct_batch_add(&drain->timeline.batch, &progress);
        drain->progress = drain->floor;
    }
}

/*
 * The horizon is read before the heads. A record up to it was made after whatever caused it on
 * another thread had been published, so each pass sees causes along with their effects.
 */
uint64_t ct_drain_pass(struct ct_drain *drain)
{
    uint64_t before = drain->totals.events;

    ct_timebase_advance(&drain->timebase, ct_clock_sample_now());
    ct_ring_readers_find(drain);
    drain->future = ct_fenced_tick() - drain->timebase.to.tick + FUTURE_SLACK;
    drain->period = choose_period(drain);
    ct_ringless_report(drain);
    ct_markers_merge(drain);
    ct_ring_readers_finish_pass(drain);
    drain->floor = CT_MAX(drain->floor, drain->timebase.to.ns - 2 * CT_SKEW);
    ct_budgets_check_open(drain, HUNG_AFTER);
    mark_progress(drain, drain->timeline.batch.count || drain->totals.events != before);
    send(drain);
    for (; drain->starving; drain->starving--)
        ct_pool_grow();
    return drain->period;
}

void ct_drain_catch_up(struct ct_drain *drain)
{
    if (!drain->open)
        return;

    /* Past any lag between cores, and any marker's wait for its cause. Too short to sleep for. */
    for (uint64_t until = ct_now() + 2 * CT_SKEW; ct_now() < until;)
        continue;
    ct_drain_pass(drain);
}

void ct_drain_close(struct ct_drain *drain)
{
    ct_drain_catch_up(drain);
    ct_budgets_check_open(drain, 0);
    ct_ring_readers_close(drain);
    for (uint32_t track = 0; track < drain->stack_count; track++)
        ct_spans_cut(drain, track, 0, drain->timebase.to.ns);
    ct_async_ranges_cut(&drain->ranges, drain->timebase.to.ns);
    drain->misuse[CT_RANGE_NEVER_ENDED] = drain->ranges.cut;
    send(drain);
    ct_loss_summarize(drain);

    ct_async_ranges_free(&drain->ranges);
    ct_async_ranges_init(&drain->ranges, &drain->timeline);
    ct_fibers_clear(&drain->fibers);
    ct_flow_matcher_clear(&drain->flows);
    drain->open = false;
}

void ct_drain_stop_reading(struct ct_drain *drain)
{
    if (!drain->open)
        ct_registry_set_reading(false);
}

bool ct_drain_is_open(const struct ct_drain *drain)
{
    return drain->open;
}

const struct ct_stream_state *ct_drain_stream_state(const struct ct_drain *drain)
{
    return &drain->timeline.scene;
}

struct ct_window ct_drain_window(const struct ct_drain *drain)
{
    return (struct ct_window){drain->floor, drain->process};
}

uint64_t ct_drain_last_time(const struct ct_drain *drain)
{
    uint64_t time = drain->timebase.to.ns;

    for (uint32_t track = 0; track < drain->timeline.scene.count; track++)
        time = CT_MAX(time, ct_track_of(drain, track)->time);
    return time;
}

void ct_drain_snapshot(struct ct_drain *drain, const char *reason)
{
    if (!drain->open)
        return;
    ct_drain_catch_up(drain);
    if (drain->own_track == CT_NO_TRACK)
        drain->own_track = ct_thread_track(drain, ct_own_tid());

    struct ct_event event = ct_event_with(CT_SNAPSHOT, drain->own_track, drain->timebase.to.ns,
                                          reason, strnlen(reason, CT_TEXT_MAX));

    ct_stream_builder_put(&drain->timeline, &event);
    send(drain);
}

void ct_drain_forget_sites(struct ct_drain *drain)
{
    ct_site_cache_clear(&drain->sites);
}

void ct_drain_replace_ring(struct ct_drain *drain, struct ct_ring *old, struct ct_ring *fresh)
{
    struct ct_ring_reader *reader = drain->open ? old->reader : NULL;

    if (!reader)
        return;
    old->reader = NULL;
    fresh->reader = reader;
    reader->ring = fresh;
    reader->at = reader->head = __atomic_load_n(&fresh->tail, __ATOMIC_RELAXED); /* our own */
    reader->full_reported = reader->nested_reported = (struct ct_loss){0};
    reader->name_serial = 0;
}

bool ct_drain_rings_are_filling(const struct ct_drain *drain)
{
    for (size_t i = 0; i < drain->reader_count; i++) {
        const struct ct_ring_reader *reader = drain->readers[i];
        const uint64_t *head = ct_ring_head(reader->ring);

        if (head != reader->head &&
            ct_ring_distance(reader->ring, reader->at, head) > ct_ring_words(reader->ring) / 2)
            return true;
    }
    return false;
}

struct ct_drain_totals ct_drain_totals(const struct ct_drain *drain)
{
    return drain->totals;
}
