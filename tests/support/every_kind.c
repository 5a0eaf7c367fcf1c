#include "support/every_kind.h"

#include <string.h>

#include "stream/site.h"

enum track {
    CONTROL,
    WORKER,
    RANGES,
    FIBERS,
    SCHED,
};

/* `name` is the site's; `data` is text unless it has a `size`. */
struct step {
    uint64_t time;
    enum ct_kind kind;
    enum track track, thread;
    const char *name;
    uint8_t flags;
    uint64_t id;
    double real;
    const void *data;
    size_t size;
};

const struct ct_window ct_every_kind_window = {
    .time = CT_EVERY_KIND_START,
    .process = {.key = 77, .wall_offset = 1700000000000000000, .pid = 100, .name = "robot"},
};

static const struct ct_loss loss = {.spans = 3, .events = 4};
static const struct ct_overrun overrun = {CT_STILL_OPEN | CT_HAS_CAUSE, 500, 700, 100, 50, 2};

#define ON(track_, thread_) .track = (track_), .thread = (thread_)
#define STEP(time_, kind_, name_, ...)                                                             \
    {                                                                                              \
        .time = (time_), .kind = (kind_), .name = (name_), __VA_ARGS__                             \
    }
#define IN_CONTROL ON(CONTROL, CONTROL)
#define IN_WORKER ON(WORKER, WORKER)

/* In runs from one thread, as the drain gives them. */
static const struct step steps[] = {
    STEP(100, CT_BEGIN, "tick", IN_CONTROL, .flags = CT_BUDGET, .id = 500),
    STEP(100, CT_ARG, "count", IN_CONTROL, .id = (uint64_t)INT64_MIN),
    STEP(100, CT_ARG, "mask", IN_CONTROL, .flags = CT_UNSIGNED, .id = UINT64_MAX),
    STEP(110, CT_BEGIN, "sense", IN_CONTROL),
    STEP(110, CT_ARG, "gain", IN_CONTROL, .flags = CT_REAL, .real = 0.25),
    STEP(120, CT_END, "sense", IN_CONTROL),
    STEP(120, CT_ARG, "mode", IN_CONTROL, .flags = CT_TEXT, .data = "fast"),
    STEP(120, CT_BEGIN, "", IN_CONTROL, .flags = CT_TEXT, .data = "joint 3"),
    STEP(130, CT_END, "", IN_CONTROL),
    STEP(140, CT_COUNTER, "queue", IN_CONTROL, .id = (uint64_t)-7),
    STEP(150, CT_COUNTER, "error", IN_CONTROL, .flags = CT_REAL, .real = -1.5),
    STEP(160, CT_COUNTER, "bytes", IN_CONTROL, .flags = CT_UNSIGNED, .id = UINT64_MAX),
    STEP(170, CT_COUNTER, "ticks", IN_CONTROL, .id = (UINT64_C(1) << 53) + 1),
    STEP(180, CT_INSTANT, "contact", IN_CONTROL),
    STEP(190, CT_INSTANT, "", IN_CONTROL, .flags = CT_TEXT, .data = "limit 2"),
    STEP(200, CT_FRAME, "loop", IN_CONTROL),
    STEP(210, CT_LOG, "late by %d", IN_CONTROL, .flags = CT_WARN, .data = "late by 5"),
    STEP(220, CT_FLOW_BEGIN, "submit", IN_CONTROL, .id = UINT64_C(1) << 63),
    STEP(230, CT_BEGIN, "transfer", ON(RANGES, CONTROL), .flags = CT_ID, .id = 9),
    STEP(240, CT_BEGIN, "planner", IN_CONTROL, .flags = CT_ID, .id = 11),
    STEP(250, CT_BEGIN, "search", ON(FIBERS, CONTROL)),
    STEP(260, CT_END, "planner", IN_CONTROL),
    STEP(800, CT_OVERRUN, "tick", IN_CONTROL, .data = &overrun, .size = sizeof overrun),
    STEP(810, CT_SNAPSHOT, NULL, IN_CONTROL, .data = "too slow"),
    STEP(900, CT_END, "tick", IN_CONTROL),
    STEP(50, CT_BEGIN, "work", IN_WORKER, .flags = CT_CUT),
    STEP(145, CT_COUNTER, "queue", IN_WORKER),
    STEP(300, CT_FLOW_STEP, "take", IN_WORKER, .id = UINT64_C(1) << 63),
    STEP(310, CT_DROPPED, NULL, IN_WORKER, .data = &loss, .size = sizeof loss),
    STEP(320, CT_FLOW_END, "done", IN_WORKER, .id = UINT64_C(1) << 63),
    STEP(330, CT_END, "transfer", ON(RANGES, WORKER)),
    STEP(340, CT_BEGIN, "planner", IN_WORKER, .flags = CT_ID, .id = 11),
    STEP(345, CT_LOG, "found", ON(FIBERS, WORKER), .flags = CT_DEBUG, .data = "found"),
    STEP(350, CT_END, "search", ON(FIBERS, WORKER)),
    STEP(360, CT_END, "planner", IN_WORKER),
    STEP(400, CT_BEGIN, "preempted", ON(SCHED, CONTROL)),
    STEP(500, CT_END, "preempted", ON(SCHED, CONTROL)),
    STEP(900, CT_PROGRESS, NULL, IN_CONTROL),
    STEP(1000, CT_END, "work", IN_WORKER, .flags = CT_CUT),
    STEP(1000, CT_TRACK_END, NULL, IN_WORKER),
};

static int declare_tracks(struct ct_sink *sink, struct ct_error *error)
{
    struct ct_track tracks[] = {
        [CONTROL] = {.kind = CT_THREAD_TRACK, .tid = 101, .name = "control"},
        [WORKER] = {.kind = CT_THREAD_TRACK, .tid = 102, .name = "worker"},
        [RANGES] = {.kind = CT_RANGE_LANE, .tid = CT_LANE_TID, .name = "ranges 1"},
        [FIBERS] = {.kind = CT_FIBER_LANE, .tid = CT_LANE_TID + 1, .name = "fibers 1"},
        [SCHED] = {.kind = CT_SCHED_LANE, .tid = CT_LANE_TID + 2, .name = "control off CPU"},
    };
    struct ct_event events[CT_COUNT(tracks)];

    for (uint32_t i = 0; i < CT_COUNT(tracks); i++) {
        tracks[i].process = ct_every_kind_window.process;
        events[i] = ct_event_with(CT_TRACK, i, CT_EVERY_KIND_START, &tracks[i], sizeof tracks[i]);
    }
    return ct_sink_write(sink, events, CT_COUNT(events), error);
}

static struct ct_event event_of(const struct step *step)
{
    struct ct_event event = ct_event_at(step->kind, step->track, CT_EVERY_KIND_START + step->time);
    struct ct_site site = {step->name, "motion", "robot.c", "run", 42, 0};

    event.thread = step->thread;
    event.flags = step->flags;
    event.site = step->name ? ct_site_intern(&site) : CT_NO_SITE;
    if (step->data) {
        event.value.payload = step->data;
        event.length = (uint16_t)(step->size ? step->size : strlen(step->data));
    } else if (step->flags & CT_REAL) {
        event.value.real = step->real;
    } else {
        event.value.id = step->id;
    }
    return event;
}

int ct_every_kind_write(struct ct_sink *sink, struct ct_error *error)
{
    struct ct_event events[CT_COUNT(steps)];
    int code = ct_sink_start(sink, &ct_every_kind_window, error);

    for (size_t i = 0; i < CT_COUNT(steps); i++)
        events[i] = event_of(&steps[i]);
    if (code == 0)
        code = declare_tracks(sink, error);
    if (code == 0)
        code = ct_sink_write(sink, events, CT_COUNT(events), error);
    return code ? code : ct_sink_stop(sink, CT_EVERY_KIND_START + 1000, error);
}
