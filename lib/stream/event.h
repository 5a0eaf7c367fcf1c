/*
 * The event model. Every output, stage and reader works on streams of struct ct_event.
 *
 * A stream is a series of windows, each from one start of tracing to its stop (see sink.h). A
 * track is a row of the timeline: a thread, or a lane, which is a row that the library makes up.
 * Within each window these rules hold:
 *  - A track is declared before its first event. Its number may be used again after its TRACK_END.
 *  - Spans on a track nest, and all have ended by the track's or the window's end.
 *  - Time never falls on a track. From the drain it strictly rises, except that an ARG has the
 *    time of the event before it, and a begin may have the time of the end just before it.
 *  - The markers of one flow id are in order, and all markers are in time order to within some
 *    microseconds. Other events come in runs from one thread, so threads are not in order with
 *    each other; a PROGRESS event says that everything before its time has come. Only a span
 *    with the program's own times (CACTUS_TRACE_SPAN_AT) may come after that.
 *
 * Async ranges and fibers are already resolved: they are plain spans on tracks of their own.
 * Text is raw bytes with no NUL after it, and need not be valid UTF-8.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define CT_TEXT_MAX 4096     /* bytes of text or payload on one event */
#define CT_TRACK_MAX 65536   /* track numbers are below this, and kept low */
#define CT_DEPTH_MAX 4096    /* open spans on one track */
#define CT_LANE_TID 0x400000 /* made-up thread ids start here, above every real one */

/* Each has a row in kind_table.c. Files store these numbers, so a new kind goes at the end. */
enum ct_kind {
    CT_TRACK,      /* payload ct_track. On a live track, a new name */
    CT_TRACK_END,  /* the thread has exited */
    CT_BEGIN,      /* flags CUT, and one of TEXT (a run-time name), BUDGET (ns) and ID */
    CT_END,        /* flag CUT. The site is that of its begin */
    CT_ARG,        /* a value, on the track's innermost open span */
    CT_COUNTER,    /* a number. Counters belong to the process, and are told apart by name */
    CT_INSTANT,    /* flag TEXT for a run-time name */
    CT_FRAME,      /* the start of the named loop's next period */
    CT_FLOW_BEGIN, /* the flow's id, here and in the next two; see flow_matcher.h */
    CT_FLOW_STEP,
    CT_FLOW_END,
    CT_LOG,      /* the message. `flags` is an enum ct_level; the site's name is the format */
    CT_DROPPED,  /* payload ct_loss */
    CT_OVERRUN,  /* payload ct_overrun. Inside the span that ran over, and with its site */
    CT_SNAPSHOT, /* the reason, as text: the flight recorder was triggered here */
    CT_PROGRESS, /* no track. All threads' events before this time have come */
    CT_CRASH,    /* the cause as text, or none if unknown: the process did not end cleanly */
    /* These four are on a scheduler lane. See evidence.h. */
    CT_SAMPLE,       /* a stack, as text: where the thread was running */
    CT_FAULT_SAMPLE, /* likewise: where it took a page fault */
    CT_PAGE_FAULTS,  /* payload ct_page_faults */
    CT_STOLEN,       /* payload ct_stolen */

    CT_GAP, /* payload ct_gap: events are missing from here on. See gap.h */

    /* Only rings have these, which the drain turns into other events. A black box stores them. */
    CT_SPAN_AT = 240, /* the begin and the end, in ns */
    CT_WATCHED_CALL,  /* here and in the next three: see record/watched_calls.h */
    CT_CALL_RESULT,
    CT_LOOP_WAKE,
    CT_LOOP_SLEEP,
    CT_RUN_TIME_NAME, /* text: the name of the record just before it; see record/extended.h */
};

/* The cause of the CT_CRASH that a reader adds to a trace that has no end. */
#define CT_CAUSE_NO_END "the trace has no end"

#define CT_KIND_LIMIT 256 /* kinds are below this */
#define CT_NO_KIND 255    /* never the number of a kind */

enum ct_flag {
    CT_REAL = 1 << 0,     /* the value is `real` */
    CT_UNSIGNED = 1 << 1, /* the value is `id`, above INT64_MAX */
    CT_TEXT = 1 << 2,     /* the value is `text`. With none of these three, it is `integer` */
    CT_CUT = 1 << 3,      /* not the span's real begin or end, which is lost or in another window */
    CT_BUDGET = 1 << 4,   /* `id` is the span's budget in ns */
    CT_ID = 1 << 5,       /* `id` is that of the async range, or of the fiber that a thread runs */
};

enum ct_level {
    CT_DEBUG,
    CT_INFO,
    CT_WARN,
    CT_ERROR,
    CT_LEVEL_COUNT
};

struct ct_event {
    uint64_t time; /* CLOCK_MONOTONIC, ns */
    union {
        int64_t integer;
        uint64_t id;
        double real;
        const char *text;    /* valid only during the call that passes the event */
        const void *payload; /* likewise, and 8-byte aligned */
    } value;
    uint32_t site;   /* see site.h; 0 where the kind has none */
    uint32_t track;  /* where it is drawn */
    uint32_t thread; /* the recording thread's track, if live; else equal to `track` */
    uint16_t length; /* of the text or payload; copy that many bytes to keep the event */
    uint8_t kind;
    uint8_t flags;
};

_Static_assert(sizeof(struct ct_event) == 32, "two events to a cache line");

struct ct_process {
    uint64_t key;        /* random: identifies one run, across all of its files */
    int64_t wall_offset; /* add it to a time to get Unix ns */
    uint8_t boot_id[16];
    int32_t pid;
    char name[64]; /* here and below: with a NUL, and zeroed after it */
    char host[68];
};

enum ct_track_kind {
    CT_THREAD_TRACK,
    CT_FIBER_LANE, /* the spans of one fiber at a time */
    CT_RANGE_LANE, /* async ranges that don't overlap */
    CT_SCHED_LANE, /* when one thread was off the CPU */
    CT_TRACK_KIND_COUNT
};

struct ct_track {
    struct ct_process process;
    uint32_t kind;
    int32_t tid; /* for a lane: made up, and unique in its process */
    char name[80];
};

struct ct_loss {
    uint64_t spans;
    uint64_t events; /* all other kinds */
};

static inline void ct_loss_add(struct ct_loss *total, struct ct_loss more)
{
    total->spans += more.spans;
    total->events += more.events;
}

static inline bool ct_loss_is_empty(struct ct_loss loss)
{
    return !loss.spans && !loss.events;
}

enum ct_overrun_flag {
    CT_STILL_OPEN = 1 << 0,  /* the span had not ended yet; another overrun follows when it does */
    CT_HAS_CAUSE = 1 << 1,   /* the scheduler was watched, so the last three fields are known */
    CT_NOT_STARTED = 1 << 2, /* with CT_STILL_OPEN: it had not even begun */
};

struct ct_overrun {
    uint64_t flags;
    uint64_t budget;  /* ns, like the next three */
    uint64_t elapsed; /* since the release, or else the begin */
    uint64_t preempted;
    uint64_t blocked;
    uint64_t page_faults;
};

static inline const char *ct_level_name(unsigned level)
{
    static const char *const names[CT_LEVEL_COUNT] = {"debug", "info", "warn", "error"};

    return names[level < CT_LEVEL_COUNT ? level : CT_ERROR];
}

static inline struct ct_event ct_event_at(enum ct_kind kind, uint32_t track, uint64_t time)
{
    return (struct ct_event){.time = time, .track = track, .thread = track, .kind = (uint8_t)kind};
}

static inline struct ct_event ct_cut_end(uint32_t track, uint64_t time)
{
    return (struct ct_event){time, .track = track, .thread = track, .kind = CT_END,
                             .flags = CT_CUT};
}

/* For hot loops: field by field, since copying a struct that was just stored stalls the CPU. */
static inline void ct_event_set(struct ct_event *event, enum ct_kind kind, uint64_t time,
                                uint32_t site, uint32_t track, uint32_t thread)
{
    event->time = time;
    event->value.id = 0;
    event->site = site;
    event->track = track;
    event->thread = thread;
    event->length = 0;
    event->kind = (uint8_t)kind;
    event->flags = 0;
}

/* An event with text or a payload, which is not copied. `size` is at most CT_TEXT_MAX. */
static inline struct ct_event ct_event_with(enum ct_kind kind, uint32_t track, uint64_t time,
                                            const void *data, uint64_t size)
{
    struct ct_event event = ct_event_at(kind, track, time);

    event.value.payload = size ? data : "";
    event.length = (uint16_t)size;
    return event;
}

static inline struct ct_event ct_track_event(uint32_t track, uint64_t time,
                                             const struct ct_track *info)
{
    return ct_event_with(CT_TRACK, track, time, info, sizeof *info);
}
