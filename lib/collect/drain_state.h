/*
 * The data that the parts of the drain share. Only the drain thread touches it. Each part has a
 * header of its own, and calls only parts that come before it in this list: checkpoint, commit,
 * evidence, sched_lane, off_cpu, periodic_spans, budgets, open_spans, spans, call_spans,
 * loop_ticks, given_spans, fibers, loss, thread_tracks, ringless, ring_readers, ring_sizing,
 * run_time_names, plain_spans, extended_records, decode, markers, drain.
 */
#pragma once

#include "base/min_heap.h"
#include "base/time.h"
#include "chunk/fanout.h"
#include "collect/modules.h"
#include "collect/site_cache.h"
#include "collect/timebase.h"
#include "record/ring.h"
#include "stream/async_ranges.h"
#include "stream/evidence.h"
#include "stream/flow_matcher.h"

/* How far one core's counter may lag another's. A marker waits this long for its cause. */
#define CT_SKEW (10 * CT_US)

/*
 * The least ns between a span's last event and its end. Perfetto may read a duration in JSON 1 ns
 * short, which must not push the last child out of its parent.
 */
#define CT_END_MARGIN 2

/* A time from the program that lies further ahead than this is taken for one of another clock. */
#define CT_FUTURE_MAX (10 * CT_SECOND)

/* What is counted during a window, and reported at its end. */
enum ct_misuse {
    CT_END_WITHOUT_BEGIN,
    CT_SPAN_NEVER_ENDED,
    CT_SCOPE_OUT_OF_TURN,
    CT_ARG_WITHOUT_SPAN,
    CT_RANGE_END_WITHOUT_BEGIN,
    CT_RANGE_NEVER_ENDED,
    CT_LEAVE_WITHOUT_ENTER,
    CT_FIBER_ALREADY_RUNNING,
    CT_TEXT_TOO_LONG,
    CT_SWITCHES_LOST,
    CT_RELEASE_IN_FUTURE,
    CT_BAD_GIVEN_TIMES,
    CT_MISUSE_COUNT
};

/* The drain's side of one thread's rings, for one window. */
struct ct_ring_reader {
    struct ct_ring *ring; /* the oldest that has not been read to its end */
    const uint64_t *at;   /* the next record */
    const uint64_t *head; /* as of this pass */
    uint32_t thread;      /* the thread's own track */
    uint32_t track;       /* where its events go: `thread`, or the lane of the fiber that it runs */

    uint64_t fiber;      /* the id of that fiber */
    bool fiber_had_loss; /* the fiber's spans may have been cut because records were lost */
    bool knows_fibers;   /* the thread has entered or left one in this window */

    bool has_leaked; /* spans that it never ended have piled up to the limit; see spans.c */
    bool thread_is_gone;
    bool exited_with_gates_open; /* so the ends of its spans would have been recorded */
    bool has_registered_name;
    uint32_t name_serial;

    bool is_watched;            /* the thread has registered, or the watch library has adopted it */
    unsigned watched;           /* the last CT_ARG_WATCHED that one of its spans got */
    struct ct_off_cpu *off_cpu; /* NULL unless its context switches are followed */
    int32_t lock_holder;        /* of the lock that it is waiting for, or 0 */

    /* For loop_ticks.h. */
    bool has_own_budgets, has_woken;
    uint32_t loop_lane; /* or CT_NO_TRACK */
    uint64_t last_release;

    uint64_t due;      /* if the next record is a marker: when its turn is */
    uint8_t deferrals; /* and how often it has been put off */

    size_t backlog;    /* words in all of its rings, at the start of this pass */
    uint64_t found_at; /* when the drain first saw it; CT_NEVER once the pool has made up for it */
    bool was_refused_room; /* for lack of memory that can be locked */

    struct ct_loss full_reported; /* of the ring's counter of that name, like the next */
    struct ct_loss nested_reported;
    struct ct_loss unreported; /* what the drain itself had to leave out */
};

struct ct_drain {
    struct ct_fanout *fanout;
    struct ct_process process;
    bool open;
    bool gates_may_be_closed; /* here and in the next: see ct_drain_note_gates() */
    uint64_t gates_opened_at;
    uint64_t opened_at;
    bool opened_at_init; /* so no span, range or fiber can have begun before the window */

    /* The latest clock reading, `timebase.to`, is the horizon: a pass reads no later record. */
    struct ct_timebase timebase;
    uint64_t horizon_slack; /* ticks past the horizon in which a record waits for the next pass */
    uint64_t floor;         /* no timed event still to come is earlier; CT_PROGRESS carries it */
    uint64_t last_progress;
    uint64_t period;
    uint64_t passes;
    uint32_t first_rings; /* ct_producers.first_rings, as of the last pass */

    struct ct_ring_reader **readers;
    size_t reader_count;
    size_t reader_capacity;
    struct ct_min_heap markers;   /* each reader's `due`, and its index */
    struct ct_span_stack *stacks; /* by track */
    size_t stack_count;
    uint32_t own_track; /* the drain thread's, for snapshots that no program thread took */

    struct ct_flow_matcher flows;
    struct ct_async_ranges ranges;
    struct ct_fibers *fibers;
    struct ct_ringless_reader *ringless; /* one for each entry of ct_producers.ringless */
    struct ct_lane_set given_spans;

    bool has_budgets;
    uint64_t budgets_checked_until;
    struct ct_hash_table releases; /* of open spans, by the time and the track of their begins */
    struct ct_hash_table loops;    /* see periodic_spans.c */

    unsigned watch, unavailable; /* enum ct_watch; see ct_drain_watch() */
    struct ct_cpu_history
        *cpu_history; /* here and in the next: NULL if it is not needed or to be had */
    struct ct_modules *modules;
    int page_fault_hold;   /* see ct_page_fault_events_hold(); negative if there is none */
    bool reported_refusal; /* of perf_event_open */

    uint64_t event_count; /* here and in the next: see struct ct_drain_totals */
    uint64_t dropped_count;

    struct ct_loss lost; /* in this window, like the next two */
    bool pool_was_empty;
    uint64_t misuse[CT_MISUSE_COUNT];

    struct ct_site_cache sites;
    struct ct_stream_builder builder; /* its events go to `encoder` */
    struct ct_encoder encoder;
    size_t chunk_bytes; /* a chunk of this size is committed after the present record */
    uint64_t flushed_at;
    bool needs_flush;  /* there have been events since */
    bool flush_wanted; /* by a sink, at the end of this pass */
    /* With a black box, a ring keeps its records until they are committed. See commit.h. */
    bool holds_records;
    struct ct_ring *finished; /* rings that have been read to their ends since, oldest first */
    struct ct_checkpoint_writer *checkpoints; /* NULL with no black box */
};

static inline struct ct_track_state *ct_track_of(const struct ct_drain *drain, uint32_t track)
{
    return &drain->builder.state.tracks[track];
}

/* The ring that its thread was writing to, at the start of this pass. */
static inline struct ct_ring *ct_ring_reader_newest(const struct ct_ring_reader *reader)
{
    struct ct_ring *ring = reader->ring;

    while (ring->seen.next)
        ring = ring->seen.next;
    return ring;
}

static inline bool ct_ring_reader_is_in_fiber(const struct ct_ring_reader *reader)
{
    return reader->track != reader->thread;
}

/*
 * An event on the reader's present track. Equal times would leave viewers to guess at the nesting,
 * so each event is at least a nanosecond after the last.
 */
static inline struct ct_event ct_ring_reader_event(const struct ct_drain *drain,
                                                   const struct ct_ring_reader *reader,
                                                   uint8_t kind, uint64_t time)
{
    uint64_t earliest =
        ct_track_of(drain, reader->track)->time + (kind == CT_END ? CT_END_MARGIN : 1);

    return (struct ct_event){.time = CT_MAX(time, earliest),
                             .track = reader->track,
                             .thread = reader->thread,
                             .kind = kind};
}

/* Adds an event that the program recorded to the stream, and counts it. False if it is refused. */
static inline bool ct_drain_put(struct ct_drain *drain, struct ct_event *event)
{
    bool added = ct_stream_builder_put(&drain->builder, event);

    drain->event_count += added;
    return added;
}

/* A tick a little past the horizon waits for the next pass. One far past it predates a reset. */
static inline bool ct_drain_is_past_horizon(const struct ct_drain *drain, uint64_t tick)
{
    return tick - drain->timebase.to.tick - 1 < drain->horizon_slack;
}

/*
 * The time of a record's tick. It is before the floor only if its thread was preempted inside the
 * record. The thread was then still in that call at the floor, so the floor is a true time too.
 */
static inline uint64_t ct_drain_ns(const struct ct_drain *drain, uint64_t tick)
{
    uint64_t ns = ct_timebase_ns(&drain->timebase, tick);

    return CT_MAX(ns, drain->floor);
}
