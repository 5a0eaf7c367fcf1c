/* What the parts of the drain share. */
#ifndef CT_COLLECT_STATE_H
#define CT_COLLECT_STATE_H

#include "base/time.h"
#include "collect/drain.h"
#include "collect/site_cache.h"
#include "collect/timebase.h"
#include "record/producer.h"
#include "stream/async_ranges.h"
#include "stream/flow_matcher.h"

/* How far one core's counter may lag another's. A marker waits this long for its cause. */
#define CT_SKEW (10 * CT_US)

/* Perfetto may read a duration in JSON 1 ns short, which must not push the last child out. */
#define CT_END_GAP 2

enum ct_misuse {
    CT_END_WITHOUT_BEGIN,
    CT_SPAN_NEVER_ENDED,
    CT_ARG_WITHOUT_SPAN,
    CT_RANGE_END_WITHOUT_BEGIN,
    CT_RANGE_NEVER_ENDED,
    CT_LEAVE_WITHOUT_ENTER,
    CT_FIBER_ALREADY_RUNNING,
    CT_TEXT_TOO_LONG,
    CT_SWITCHES_LOST,
    CT_MISUSE_COUNT
};

/* A mark for each span that its thread has open, including those that are not in the trace. */
enum ct_mark {
    CT_HIDDEN = 1 << 2,
    CT_LOST = 1 << 3, /* hidden, and counted as dropped */
    CT_FANCY = 1 << 4 /* has a budget or a run-time name */
};

static inline unsigned ct_placeholder(bool lost)
{
    return CT_HIDDEN | (lost ? CT_LOST : 0);
}

struct ct_stack {
    uint8_t *marks;
    size_t depth;
    size_t capacity;
};

/* The drain's side of one ring, for one window. */
struct ct_ring_reader {
    struct ct_ring *ring;
    const uint64_t *at;
    const uint64_t *head; /* as of this pass */
    uint32_t thread;      /* its track */
    uint32_t track;       /* where its spans go: that one, or a fiber's */
    uint64_t fiber;       /* the id, while `track` is a fiber's */
    bool knows_fibers;    /* it has entered or left one in this window */
    bool damaged;         /* that fiber's spans may have been cut for a loss */
    bool gone;
    bool named;
    uint8_t deferrals; /* how often the record at `at` has been put off */
    uint32_t name_serial;
    uint64_t due;                /* when that record's turn is, if it is a marker */
    struct ct_loss_counter full; /* as of this pass */
    struct ct_watch *watch;      /* of its context switches, or NULL */
    struct ct_loss full_reported;
    struct ct_loss nested_reported;
    struct ct_loss unreported; /* what the drain itself had to leave out */
};

struct ct_ringless_reader {
    struct ct_loss reported;
    uint32_t track;
    int32_t tid;
    uint64_t starving_since; /* 0 once the pool has been grown for it */
};

struct ct_last_lane {
    uint64_t id;
    uint32_t name;
    uint32_t lane;
};

struct ct_fibers {
    struct ct_hash_table live;      /* by id: running, or suspended inside a span */
    struct ct_hash_table lane_sets; /* by name */
    struct ct_last_lane last_lanes[256];
};

struct ct_drain {
    struct ct_sink *sink;
    bool open;
    bool saw_everything; /* the window opened at init */
    struct ct_process process;
    struct ct_timebase timebase;
    uint64_t future;   /* how far past the last reading a tick may be, and be left for later */
    uint64_t floor;    /* what the last CT_PROGRESS promised, or would have */
    uint64_t progress; /* the time of the last one */
    uint64_t period;
    uint64_t passes;

    struct ct_ring_reader **readers;
    size_t reader_count;
    size_t reader_capacity;
    struct ct_ring_reader **waiting; /* a heap, by `due` */
    size_t waiting_capacity;
    struct ct_stack *stacks; /* by track */
    size_t stack_count;
    uint32_t own_track; /* for events of no thread's */

    struct ct_flow_matcher flows;
    struct ct_async_ranges ranges;
    struct ct_fibers fibers;
    bool sched;
    bool sched_refused;
    bool has_budgets;
    uint64_t budgets_checked_until;

    struct ct_drain_totals totals;
    struct ct_loss lost; /* in this window */
    bool pool_was_empty;
    unsigned starving; /* threads that the pool should grow for */
    uint64_t misuse[CT_MISUSE_COUNT];

    struct ct_ringless_reader orphans[CT_RINGLESS_MAX];
    struct ct_site_cache sites;
    struct ct_stream_builder timeline;
};

static inline struct ct_track_state *ct_track_of(const struct ct_drain *drain, uint32_t track)
{
    return &drain->timeline.scene.tracks[track];
}

/*
 * An event on the reader's present track. Equal times would leave viewers to guess at the nesting,
 * so each event is at least a nanosecond after the last.
 */
static inline struct ct_event ct_ring_reader_event(const struct ct_drain *drain,
                                                   const struct ct_ring_reader *reader,
                                                   enum ct_kind kind, uint64_t time)
{
    uint64_t earliest = ct_track_of(drain, reader->track)->time + (kind == CT_END ? CT_END_GAP : 1);
    struct ct_event event = ct_event_at(kind, reader->track, CT_MAX(time, earliest));

    event.thread = reader->thread;
    return event;
}

static inline uint64_t ct_drain_ns(const struct ct_drain *drain, uint64_t tick)
{
    uint64_t ns = ct_timebase_ns(&drain->timebase, tick);

    /* Only a thread that was preempted inside its record is earlier, and it was still there then.
     */
    return CT_MAX(ns, drain->floor);
}

/* readers.c: the threads. */
void ct_ring_readers_find(struct ct_drain *drain);
void ct_ring_readers_finish_pass(struct ct_drain *drain);
void ct_ring_readers_close(struct ct_drain *drain);
uint32_t ct_thread_track(struct ct_drain *drain, int32_t tid);

/* decode.c: reads up to the horizon or a marker; true for a marker, with `due` set. */
bool ct_ring_reader_run(struct ct_drain *drain, struct ct_ring_reader *reader);

/* markers.c: the records that tie threads together, taken in time order across all readers. */
void ct_markers_merge(struct ct_drain *drain);

/* spans.c. `begin` comes from ct_ring_reader_event(). */
bool ct_span_begin(struct ct_drain *drain, struct ct_ring_reader *reader, struct ct_event *begin,
                   unsigned mark);
void ct_span_end(struct ct_drain *drain, struct ct_ring_reader *reader, unsigned by, uint64_t time);
void ct_span_next(struct ct_drain *drain, struct ct_ring_reader *reader, struct ct_event *begin,
                  unsigned hidden);
void ct_span_argument(struct ct_drain *drain, struct ct_ring_reader *reader,
                      struct ct_event *argument);
void ct_spans_apply_gap(struct ct_drain *drain, struct ct_ring_reader *reader,
                        const struct ct_ring_gap *gap, uint64_t time);
void ct_spans_cut(struct ct_drain *drain, uint32_t track, size_t down_to, uint64_t time);

/* budgets.c. */
void ct_budget_check_end(struct ct_drain *drain, struct ct_ring_reader *reader,
                         const struct ct_event *end);
void ct_budgets_check_open(struct ct_drain *drain, uint64_t grace);

/* sched.c. Each does nothing for a thread that is not watched; the first also renames its lane. */
void ct_sched_watch(struct ct_drain *drain, struct ct_ring_reader *reader);
void ct_sched_unwatch(struct ct_drain *drain, struct ct_ring_reader *reader);
void ct_sched_advance(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t until);
void ct_sched_note_begin(struct ct_drain *drain, struct ct_ring_reader *reader,
                         const struct ct_event *begin);
void ct_sched_note_end(struct ct_ring_reader *reader, const struct ct_event *begin);
void ct_sched_explain(struct ct_drain *drain, struct ct_ring_reader *reader,
                      const struct ct_event *begin, struct ct_overrun *overrun);

/* fibers.c. */
bool ct_fiber_is_running(const struct ct_drain *drain, const struct ct_ring_reader *asker,
                         uint64_t id);
void ct_fiber_enter(struct ct_drain *drain, struct ct_ring_reader *reader, uint32_t site,
                    uint64_t id, uint64_t damage, uint64_t time);
void ct_fiber_leave(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t time,
                    unsigned flags);
void ct_fibers_clear(struct ct_fibers *fibers);

/* loss.c. The first reports what `now` counts beyond `reported`. */
void ct_loss_catch_up(struct ct_drain *drain, uint32_t track, struct ct_loss_counter now,
                      struct ct_loss *reported);
void ct_loss_put(struct ct_drain *drain, uint32_t track, struct ct_loss loss, uint64_t time);
void ct_ringless_open(struct ct_drain *drain);
void ct_ringless_report(struct ct_drain *drain);
uint32_t ct_ringless_take_track(struct ct_drain *drain, int32_t tid);
void ct_loss_summarize(const struct ct_drain *drain);

#endif
