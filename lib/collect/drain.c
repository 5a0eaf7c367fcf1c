#include "collect/drain.h"

#include <stdlib.h>
#include <string.h>

#include "black_box/black_box.h"
#include "collect/budgets.h"
#include "collect/checkpoint.h"
#include "collect/commit.h"
#include "collect/evidence.h"
#include "collect/fibers.h"
#include "collect/loss.h"
#include "collect/markers.h"
#include "collect/periodic_spans.h"
#include "collect/ring_readers.h"
#include "collect/ring_sizing.h"
#include "collect/ringless.h"
#include "collect/spans.h"
#include "collect/thread_tracks.h"
#include "record/clock.h"
#include "record/producer.h"
#include "record/registry.h"
#include "stream/process.h"

#define IDLE_PROGRESS_PERIOD (100 * CT_MS)
#define WALL_STEP_MIN CT_MS     /* less than this may be an error in reading the two clocks */
#define HORIZON_SLACK_MIN 65536 /* ticks */

/* Past its budget. With less, a span that is merely late would get two overruns. */
#define HUNG_AFTER (100 * CT_MS)

struct ct_drain *ct_drain_new(struct ct_fanout *fanout, size_t chunk_bytes)
{
    struct ct_drain *drain = ct_alloc(sizeof *drain);

    if (!drain)
        return NULL;
    drain->fanout = fanout;
    drain->page_fault_hold = -1;
    drain->fibers = ct_alloc(sizeof *drain->fibers);
    drain->ringless = ct_alloc(CT_RINGLESS_MAX * sizeof *drain->ringless);
    if (!drain->fibers || !drain->ringless || !ct_commit_init(drain, chunk_bytes)) {
        ct_drain_free(drain);
        return NULL;
    }
    ct_process_describe(&drain->process);
    drain->ranges.builder = &drain->builder;
    return drain;
}

void ct_drain_free(struct ct_drain *drain)
{
    if (!drain)
        return;
    ct_spans_free(drain);
    ct_evidence_free(drain);
    ct_hash_table_free(&drain->releases);
    ct_hash_table_free(&drain->loops);
    ct_free(drain->readers);
    ct_free(drain->fibers);
    ct_free(drain->ringless);
    ct_min_heap_free(&drain->markers);
    ct_flow_matcher_free(&drain->flows);
    ct_hash_table_free(&drain->sites.known);
    ct_checkpoint_writer_free(drain->checkpoints);
    ct_encoder_free(&drain->encoder);
    ct_stream_builder_free(&drain->builder);
    ct_free(drain);
}

int ct_drain_watch(struct ct_drain *drain, unsigned watch, unsigned unavailable,
                   struct ct_error *error)
{
    if (!CT_HAS_STACKS && (watch & CT_WATCH_STACKS))
        ct_message("CACTUS_TRACE_WATCH: stacks will not be watched in a 32-bit program");
    drain->watch = watch;
    drain->unavailable = unavailable;
    return ct_evidence_init(drain) ? 0 : CT_FAIL_MEMORY(error);
}

int ct_drain_use_black_box(struct ct_drain *drain, struct ct_error *error)
{
    int code = ct_checkpoint_writer_new(&drain->checkpoints, error);

    drain->holds_records = code == 0;
    return code;
}

/* Losses from before the window are not reported in it. */
static void start_reader(struct ct_ring_reader *reader, bool skip_unread)
{
    reader->full_reported = ct_loss_of(reader->ring->seen.full);
    reader->nested_reported = ct_loss_of(ct_loss_counter_read(&reader->ring->nested));
    if (skip_unread)
        ct_ring_consume(reader->ring, reader->at = reader->head);
}

void ct_drain_open(struct ct_drain *drain, enum ct_drain_open_reason opening)
{
    if (opening != CT_OPEN_AT_ONCE) {
        ct_registry_set_reading(true);
        ct_timebase_reset(&drain->timebase, ct_clock_sample_now());

        /* The drain may never run again, and recovery then needs the counter's rate. */
        if (drain->checkpoints)
            ct_timebase_calibrate(&drain->timebase);
    }
    __atomic_fetch_add(&ct_producers.window, 1, __ATOMIC_RELAXED);
    drain->open = true;
    drain->opened_at_init = opening == CT_OPEN_AT_INIT;
    drain->floor = drain->last_progress = drain->budgets_checked_until = drain->timebase.to.ns;
    drain->opened_at = drain->floor;
    drain->period = CT_MS;
    drain->own_track = CT_NO_TRACK;
    drain->has_budgets = drain->pool_was_empty = false;
    drain->lost = (struct ct_loss){0};
    drain->process.wall_offset = ct_wall_offset();
    memset(drain->misuse, 0, sizeof drain->misuse);
    ct_site_cache_clear(&drain->sites);
    ct_stream_builder_reset(&drain->builder, NULL);
    ct_encoder_start(&drain->encoder, &drain->process);
    ct_ringless_open(drain);
    ct_evidence_set_running(drain, true);
    ct_ring_readers_start_pass(drain);
    for (size_t i = 0; i < drain->reader_count; i++)
        start_reader(drain->readers[i], opening != CT_OPEN_AT_ONCE);
    ct_commit(drain, true);
}

static void mark_progress(struct ct_drain *drain, bool had_events)
{
    struct ct_event progress = ct_event_at(CT_PROGRESS, 0, drain->floor);

    if (had_events || drain->floor - drain->last_progress >= IDLE_PROGRESS_PERIOD) {
        drain->builder.add(&drain->builder, &progress);
        drain->last_progress = drain->floor;
    }
}

static bool wall_clock_was_set(const struct ct_drain *drain)
{
    return llabs(ct_wall_offset() - drain->process.wall_offset) >= (int64_t)WALL_STEP_MIN;
}

/*
 * Files that start from now on take the new offset from the process. The tracks are declared again,
 * since they have a copy of it. The second reading rules out a preemption between the two clocks.
 */
static void follow_wall_clock(struct ct_drain *drain)
{
    for (int readings = 0; readings < 2; readings++)
        if (!wall_clock_was_set(drain))
            return;
    drain->encoder.process.wall_offset = drain->process.wall_offset = ct_wall_offset();
    for (uint32_t number = 0; number < drain->builder.state.count; number++) {
        const struct ct_track_state *track = ct_track_of(drain, number);
        struct ct_track info = track->info;
        struct ct_event declaration = ct_track_event(number, track->time, &info);

        info.process = drain->process;
        ct_stream_builder_put(&drain->builder, &declaration); /* refuses a track that has ended */
    }
}

static uint64_t events_packed(const struct ct_drain *drain)
{
    return drain->fanout->sequence + drain->encoder.counts.events;
}

/*
 * The horizon is read before the heads. A record up to it was made after whatever caused it on
 * another thread had been published, so each pass sees causes along with their effects.
 */
uint64_t ct_drain_pass(struct ct_drain *drain)
{
    uint64_t before = events_packed(drain);

    ct_timebase_advance(&drain->timebase, ct_clock_sample_now());
    follow_wall_clock(drain);
    ct_ring_readers_start_pass(drain);
    drain->horizon_slack = ct_fenced_tick() - drain->timebase.to.tick + HORIZON_SLACK_MIN;
    drain->period = ct_ring_sizing_period(drain);

    unsigned starved_threads = ct_ringless_report(drain);

    if (drain->modules)
        ct_modules_refresh(drain->modules);
    ct_markers_merge(drain);
    ct_ring_readers_finish_pass(drain);
    drain->floor = CT_MAX(drain->floor, drain->timebase.to.ns - 2 * CT_SKEW);
    ct_budgets_check_open(drain, HUNG_AFTER);
    ct_periodic_spans_check(drain, HUNG_AFTER);
    mark_progress(drain, events_packed(drain) != before);
    ct_commit_if_due(drain);
    ct_ring_sizing_supply(drain);
    for (; starved_threads; starved_threads--)
        ct_registry_grow_pool();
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

void ct_drain_flush(struct ct_drain *drain)
{
    ct_drain_catch_up(drain);
    if (drain->open)
        ct_commit(drain, true);
}

void ct_drain_cut(struct ct_drain *drain)
{
    ct_budgets_check_open(drain, 0);
    for (uint32_t track = 0; track < drain->stack_count; track++)
        ct_spans_count_leaks(drain, track);
    ct_ring_readers_close(drain);
    for (uint32_t track = 0; track < drain->stack_count; track++)
        ct_spans_cut(drain, track, 0, drain->timebase.to.ns);
    ct_async_ranges_cut(&drain->ranges, drain->timebase.to.ns);
    drain->misuse[CT_RANGE_NEVER_ENDED] = drain->ranges.cut;
    drain->open = false;
    ct_commit(drain, true);
    ct_async_ranges_free(&drain->ranges);
    ct_fibers_clear(drain->fibers);
    ct_flow_matcher_clear(&drain->flows);
    ct_lane_set_free(&drain->given_spans);
    ct_hash_table_clear(&drain->releases);
    ct_hash_table_clear(&drain->loops);
    ct_evidence_set_running(drain, false);
}

void ct_drain_note_gates(struct ct_drain *drain, bool are_open)
{
    if (are_open)
        drain->gates_opened_at = ct_now();
    else if (drain->open && !drain->gates_may_be_closed)
        ct_ring_readers_start_pass(drain); /* finds the threads that have exited by now */
    drain->gates_may_be_closed = !are_open;
}

void ct_drain_close(struct ct_drain *drain)
{
    ct_drain_catch_up(drain);
    if (drain->checkpoints)
        ct_black_box_set_checkpoint(NULL, 0);
    ct_drain_cut(drain);
    ct_loss_summarize(drain);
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

struct ct_stream_point ct_drain_point(const struct ct_drain *drain)
{
    return ct_commit_point(drain);
}

uint64_t ct_drain_last_time(const struct ct_drain *drain)
{
    uint64_t time = drain->timebase.to.ns;

    for (uint32_t track = 0; track < drain->builder.state.count; track++)
        time = CT_MAX(time, ct_track_of(drain, track)->time);
    return time;
}

static uint32_t own_track(struct ct_drain *drain)
{
    if (drain->own_track == CT_NO_TRACK)
        drain->own_track = ct_thread_track_add(drain, ct_own_tid(), "");
    return drain->own_track;
}

static void put_text(struct ct_drain *drain, enum ct_kind kind, uint32_t track, uint64_t time,
                     const char *text)
{
    struct ct_event event = ct_event_with(kind, track, time, text, strnlen(text, CT_TEXT_MAX));

    ct_stream_builder_put(&drain->builder, &event);
}

void ct_drain_snapshot(struct ct_drain *drain, const char *reason)
{
    if (!drain->open)
        return;
    ct_drain_catch_up(drain);
    put_text(drain, CT_SNAPSHOT, own_track(drain), drain->timebase.to.ns, reason);
    ct_commit(drain, true);
}

void ct_drain_mark_crash(struct ct_drain *drain, int32_t tid, const char *cause)
{
    const struct ct_stream_state *state = &drain->builder.state;
    uint32_t track = ct_stream_state_find_thread(state, tid ? tid : drain->process.pid);
    uint64_t time = drain->floor;

    if (track == CT_NO_TRACK)
        track = ct_thread_track_add(drain, tid ? tid : drain->process.pid, drain->process.name);
    for (size_t i = 0; i < state->count; i++)
        time = CT_MAX(time, state->tracks[i].time);
    put_text(drain, CT_CRASH, track, time + 1, cause);
}

void ct_drain_forget_sites(struct ct_drain *drain)
{
    ct_site_cache_clear(&drain->sites);
}

bool ct_drain_rings_are_filling(const struct ct_drain *drain)
{
    for (size_t i = 0; i < drain->reader_count; i++) {
        const struct ct_ring *ring = ct_ring_reader_newest(drain->readers[i]);
        const uint64_t *head = ct_ring_head(ring);

        if (ct_ring_next(ring) ||
            (head != ring->seen.head &&
             ct_ring_distance(ring, ct_ring_tail(ring), head) > ct_ring_words(ring) / 2))
            return true;
    }
    return false;
}

struct ct_drain_totals ct_drain_totals(const struct ct_drain *drain)
{
    return (struct ct_drain_totals){drain->event_count, drain->dropped_count};
}
