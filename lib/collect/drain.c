#include "collect/drain.h"

#include <string.h>

#include "collect/budgets.h"
#include "collect/fibers.h"
#include "collect/loss.h"
#include "collect/markers.h"
#include "collect/ring_readers.h"
#include "collect/ringless.h"
#include "collect/spans.h"
#include "collect/thread_tracks.h"
#include "record/clock.h"
#include "record/producer.h"
#include "record/registry.h"
#include "stream/process.h"

#define PERIOD_MAX (20 * CT_MS)
#define PERIOD_MIN (250 * CT_US)
#define IDLE_PROGRESS_PERIOD (100 * CT_MS)
#define HORIZON_SLACK_MIN 65536 /* ticks */

/* Past its budget. With less, a span that is merely late would get two overruns. */
#define HUNG_AFTER (100 * CT_MS)

struct ct_drain *ct_drain_new(struct ct_sink *sink, bool follow_switches)
{
    struct ct_drain *drain = ct_alloc(sizeof *drain);

    if (!drain)
        return NULL;
    drain->fibers = ct_alloc(sizeof *drain->fibers);
    drain->ringless = ct_alloc(CT_RINGLESS_MAX * sizeof *drain->ringless);
    if (!drain->fibers || !drain->ringless) {
        ct_drain_free(drain);
        return NULL;
    }
    drain->sink = sink;
    drain->follows_switches = follow_switches;
    ct_process_describe(&drain->process);
    drain->ranges.builder = &drain->builder;
    return drain;
}

void ct_drain_free(struct ct_drain *drain)
{
    if (!drain)
        return;
    ct_spans_free(drain);
    ct_free(drain->readers);
    ct_free(drain->fibers);
    ct_free(drain->ringless);
    ct_min_heap_free(&drain->markers);
    ct_flow_matcher_free(&drain->flows);
    ct_hash_table_free(&drain->sites.known);
    ct_stream_builder_free(&drain->builder);
    ct_free(drain);
}

static void flush_events(struct ct_drain *drain)
{
    ct_batch_send(&drain->builder.batch, NULL);
    ct_sink_flush(drain->sink, CT_IGNORE_ERROR);
}

/* Losses from before the window are not reported in it. */
static void start_reader(struct ct_ring_reader *reader, bool skip_unread)
{
    reader->full_reported = ct_loss_of(reader->full);
    reader->nested_reported = ct_loss_of(ct_loss_counter_read(&reader->ring->nested));
    if (skip_unread)
        ct_ring_consume(reader->ring, reader->at = reader->head);
}

void ct_drain_open(struct ct_drain *drain, enum ct_drain_open_reason opening)
{
    if (opening != CT_OPEN_AT_ONCE) {
        ct_registry_set_reading(true);
        ct_timebase_reset(&drain->timebase, ct_clock_sample_now());
    }
    __atomic_fetch_add(&ct_producers.window, 1, __ATOMIC_RELAXED);
    drain->open = true;
    drain->opened_at_init = opening == CT_OPEN_AT_INIT;
    drain->floor = drain->last_progress = drain->budgets_checked_until = drain->timebase.to.ns;
    drain->period = CT_MS;
    drain->own_track = CT_NO_TRACK;
    drain->has_budgets = drain->pool_was_empty = false;
    drain->lost = (struct ct_loss){0};
    drain->process.wall_offset = ct_wall_offset();
    memset(drain->misuse, 0, sizeof drain->misuse);
    ct_site_cache_clear(&drain->sites);
    ct_stream_builder_reset(&drain->builder, drain->sink);
    ct_ringless_open(drain);
    ct_ring_readers_start_pass(drain);
    for (size_t i = 0; i < drain->reader_count; i++)
        start_reader(drain->readers[i], opening != CT_OPEN_AT_ONCE);
    flush_events(drain);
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
        /* Even an idle ring is read every 64 ns per word, in case of a sudden burst. */
        period = CT_MIN(period, CT_MAX(words * 64, CT_MS));
        /* Threads are exiting, and the pool needs their rings back. */
        if (reader->thread_is_gone && ct_pool_is_low())
            period = CT_MIN(period, CT_MS);
    }
    return CT_MAX(period, PERIOD_MIN);
}

static void mark_progress(struct ct_drain *drain, bool had_events)
{
    struct ct_event progress = ct_event_at(CT_PROGRESS, 0, drain->floor);

    if (had_events || drain->floor - drain->last_progress >= IDLE_PROGRESS_PERIOD) {
        ct_batch_add(&drain->builder.batch, &progress);
        drain->last_progress = drain->floor;
    }
}

/*
 * The horizon is read before the heads. A record up to it was made after whatever caused it on
 * another thread had been published, so each pass sees causes along with their effects.
 */
uint64_t ct_drain_pass(struct ct_drain *drain)
{
    uint64_t before = drain->event_count;

    ct_timebase_advance(&drain->timebase, ct_clock_sample_now());
    ct_ring_readers_start_pass(drain);
    drain->horizon_slack = ct_fenced_tick() - drain->timebase.to.tick + HORIZON_SLACK_MIN;
    drain->period = choose_period(drain);

    unsigned starved_threads = ct_ringless_report(drain);

    ct_markers_merge(drain);
    ct_ring_readers_finish_pass(drain);
    drain->floor = CT_MAX(drain->floor, drain->timebase.to.ns - 2 * CT_SKEW);
    ct_budgets_check_open(drain, HUNG_AFTER);
    mark_progress(drain, drain->builder.batch.count || drain->event_count != before);
    flush_events(drain);
    for (; starved_threads; starved_threads--)
        ct_pool_grow();
    return drain->period;
}

void ct_drain_catch_up(struct ct_drain *drain)
{
    if (!drain->open)
        return;

    /* Outwait the lag between cores and a marker's wait for its cause: too short for a sleep. */
    for (uint64_t until = ct_now() + 2 * CT_SKEW; ct_now() < until;)
        continue;
    ct_drain_pass(drain);
}

void ct_drain_close(struct ct_drain *drain)
{
    ct_drain_catch_up(drain);
    ct_budgets_check_open(drain, 0);
    for (uint32_t track = 0; track < drain->stack_count; track++)
        ct_spans_count_leaks(drain, track);
    ct_ring_readers_close(drain);
    for (uint32_t track = 0; track < drain->stack_count; track++)
        ct_spans_cut(drain, track, 0, drain->timebase.to.ns);
    ct_async_ranges_cut(&drain->ranges, drain->timebase.to.ns);
    drain->misuse[CT_RANGE_NEVER_ENDED] = drain->ranges.cut;
    flush_events(drain);
    ct_loss_summarize(drain);

    ct_async_ranges_free(&drain->ranges);
    ct_fibers_clear(drain->fibers);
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
    return &drain->builder.state;
}

struct ct_window ct_drain_window(const struct ct_drain *drain)
{
    return (struct ct_window){drain->floor, drain->process};
}

uint64_t ct_drain_last_time(const struct ct_drain *drain)
{
    uint64_t time = drain->timebase.to.ns;

    for (uint32_t track = 0; track < drain->builder.state.count; track++)
        time = CT_MAX(time, ct_track_of(drain, track)->time);
    return time;
}

void ct_drain_snapshot(struct ct_drain *drain, const char *reason)
{
    if (!drain->open)
        return;
    ct_drain_catch_up(drain);
    if (drain->own_track == CT_NO_TRACK)
        drain->own_track = ct_thread_track_add(drain, ct_own_tid(), "");

    struct ct_event event = ct_event_with(CT_SNAPSHOT, drain->own_track, drain->timebase.to.ns,
                                          reason, strnlen(reason, CT_TEXT_MAX));

    ct_stream_builder_put(&drain->builder, &event);
    flush_events(drain);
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
    reader->at = reader->head = ct_ring_tail(fresh);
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
    return (struct ct_drain_totals){drain->event_count, drain->dropped_count};
}
