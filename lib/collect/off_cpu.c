/* Shows when registered threads were off their CPUs, and how much of an overrun that explains. */
#include <stdio.h>

#include "base/alloc.h"
#include "collect/context_switches.h"
#include "collect/state.h"
#include "stream/site.h"

struct tally {
    uint64_t off[2]; /* ns preempted, and blocked */
    uint64_t page_faults;
    uint64_t losses;
};

/* The tally as it stood when a span with a budget began. */
struct start {
    uint64_t time;
    uint32_t track;
    struct tally tally;
};

#define STARTS_MAX 16

struct ct_watch {
    struct ct_context_switches switches;
    uint32_t lane;
    uint32_t sites[2];
    struct tally tally;
    bool is_off;
    enum ct_context_switch_kind why;
    uint64_t off_since;
    struct start starts[STARTS_MAX]; /* the innermost, as a ring */
    unsigned start_count;
};

static void refuse(struct ct_drain *drain, int code)
{
    const char *remedy = "it needs Linux 4.17 with CONFIG_PERF_EVENTS";
    struct ct_error error;

    if (code == -EACCES || code == -EPERM)
        remedy = "set the sysctl kernel.perf_event_paranoid to 2 or less, or give the program "
                 "CAP_PERFMON; a container must also allow perf_event_open";
    else if (code == -ENOMEM)
        remedy = "raise the sysctl kernel.perf_event_mlock_kb, or ulimit -l";
    else if (code == -EMFILE)
        remedy = "raise ulimit -n";
    ct_error_set(&error, -code,
                 "CACTUS_TRACE_SCHED: the kernel refuses to report context switches");
    if (!drain->sched_refused)
        ct_message("%s; %s. Tracing goes on without them", error.text, remedy);
    drain->sched_refused = true;
}

static void name_lane(char title[CT_THREAD_NAME_MAX], const struct ct_drain *drain,
                      const struct ct_ring_reader *reader)
{
    snprintf(title, CT_THREAD_NAME_MAX, "%.64s (off CPU)",
             ct_track_of(drain, reader->thread)->info.name);
}

void ct_sched_watch(struct ct_drain *drain, struct ct_ring_reader *reader)
{
    struct ct_watch *watch = reader->watch;
    char title[CT_THREAD_NAME_MAX];

    if (!drain->sched)
        return;
    name_lane(title, drain, reader);
    if (watch) {
        ct_stream_builder_rename(&drain->timeline, watch->lane, title);
        return;
    }
    if (!(watch = ct_alloc(sizeof *watch)))
        return;

    int code = ct_context_switches_open(&watch->switches, reader->ring->tid);

    if (code == 0) {
        watch->sites[CT_SWITCH_PREEMPTED] = ct_site_named("preempted");
        watch->sites[CT_SWITCH_BLOCKED] = ct_site_named("blocked");
        watch->lane = ct_stream_builder_add_lane(&drain->timeline, &drain->process, CT_SCHED_LANE,
                                                 title, drain->floor);
        if (watch->lane != CT_NO_TRACK) {
            reader->watch = watch;
            return;
        }
        ct_context_switches_close(&watch->switches);
    } else if (code != -ESRCH) {
        refuse(drain, code);
    }
    ct_free(watch);
}

static void put(struct ct_drain *drain, const struct ct_ring_reader *reader, enum ct_kind kind,
                uint64_t time, unsigned flags)
{
    const struct ct_watch *watch = reader->watch;
    uint64_t earliest = CT_MAX(drain->floor, ct_track_of(drain, watch->lane)->time + 1);
    struct ct_event event = ct_event_at(kind, watch->lane, CT_MAX(time, earliest));

    event.site = watch->sites[watch->why];
    event.thread = reader->thread;
    event.flags = (uint8_t)flags;
    ct_stream_builder_put(&drain->timeline, &event);
}

static void follow(struct ct_drain *drain, struct ct_ring_reader *reader,
                   struct ct_context_switch next)
{
    struct ct_watch *watch = reader->watch;
    bool lost = next.kind == CT_SWITCH_LOST;

    if (next.kind == CT_SWITCH_PAGE_FAULT) {
        watch->tally.page_faults++;
        return;
    }
    watch->tally.losses += lost;
    drain->misuse[CT_SWITCHES_LOST] += lost;
    if (watch->is_off) {
        watch->tally.off[watch->why] += lost ? 0 : next.time - watch->off_since;
        put(drain, reader, CT_END, lost ? 0 : next.time, lost ? CT_CUT : 0);
    }
    watch->is_off = next.kind == CT_SWITCH_PREEMPTED || next.kind == CT_SWITCH_BLOCKED;
    if (watch->is_off) {
        watch->why = next.kind;
        watch->off_since = next.time;
        put(drain, reader, CT_BEGIN, next.time, 0);
    }
}

void ct_sched_advance(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t until)
{
    struct ct_watch *watch = reader->watch;
    struct ct_context_switch next;

    while (watch && ct_context_switches_next(&watch->switches, until, &next))
        follow(drain, reader, next);
}

static struct tally tally_at(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t time)
{
    const struct ct_watch *watch = reader->watch;

    ct_sched_advance(drain, reader, time);

    struct tally tally = watch->tally;

    if (watch->is_off && time > watch->off_since)
        tally.off[watch->why] += time - watch->off_since;
    return tally;
}

void ct_sched_note_begin(struct ct_drain *drain, struct ct_ring_reader *reader,
                         const struct ct_event *begin)
{
    struct ct_watch *watch = reader->watch;

    if (watch)
        watch->starts[watch->start_count++ % STARTS_MAX] =
            (struct start){begin->time, begin->track, tally_at(drain, reader, begin->time)};
}

/* How many starts lie above the span's own, or STARTS_MAX if that is not among them. */
static unsigned find_start(const struct ct_watch *watch, const struct ct_event *begin)
{
    for (unsigned above = 0; above < CT_MIN(watch->start_count, STARTS_MAX); above++) {
        const struct start *start = &watch->starts[(watch->start_count - 1 - above) % STARTS_MAX];

        if (start->time == begin->time && start->track == begin->track)
            return above;
    }
    return STARTS_MAX;
}

void ct_sched_note_end(struct ct_ring_reader *reader, const struct ct_event *begin)
{
    unsigned above = reader->watch ? find_start(reader->watch, begin) : STARTS_MAX;

    if (above < STARTS_MAX)
        reader->watch->start_count -= above + 1;
}

void ct_sched_explain(struct ct_drain *drain, struct ct_ring_reader *reader,
                      const struct ct_event *begin, struct ct_overrun *overrun)
{
    const struct ct_watch *watch = reader ? reader->watch : NULL;
    unsigned above = watch ? find_start(watch, begin) : STARTS_MAX;

    if (above == STARTS_MAX)
        return;

    struct tally from = watch->starts[(watch->start_count - 1 - above) % STARTS_MAX].tally;
    struct tally to = tally_at(drain, reader, begin->time + overrun->elapsed);

    if (from.losses != to.losses)
        return;
    overrun->flags |= CT_HAS_CAUSE;
    overrun->preempted = to.off[CT_SWITCH_PREEMPTED] - from.off[CT_SWITCH_PREEMPTED];
    overrun->blocked = to.off[CT_SWITCH_BLOCKED] - from.off[CT_SWITCH_BLOCKED];
    overrun->page_faults = to.page_faults - from.page_faults;
}

void ct_sched_unwatch(struct ct_drain *drain, struct ct_ring_reader *reader)
{
    if (!reader->watch)
        return;
    ct_sched_advance(drain, reader, drain->timebase.to.ns);
    ct_stream_builder_end_track(&drain->timeline, reader->watch->lane, drain->timebase.to.ns);
    ct_context_switches_close(&reader->watch->switches);
    ct_free(reader->watch);
    reader->watch = NULL;
}
