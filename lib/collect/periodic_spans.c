#include "collect/periodic_spans.h"

#include "record/producer.h"

#define LOOPS_MAX 256
#define STEADY_PERIODS 3
#define TOLERANCE 8 /* two periods agree if they differ by less than this part of one */

/* By the name of its span and by its track. */
struct loop {
    struct ct_event begin; /* of its latest tick */
    int32_t tid;
    uint64_t release, period;
    unsigned steady_periods;
    uint64_t open_at;       /* when that tick was last seen to be open */
    uint64_t interruptions; /* as of that tick */
};

/* Counts what can make a running loop fall silent: records that are lost or muted. */
static uint64_t interruptions(const struct ct_drain *drain)
{
    return drain->dropped_count + __atomic_load_n(&ct_producers.category_changes, __ATOMIC_RELAXED);
}

static bool is_near(uint64_t a, uint64_t b, uint64_t period)
{
    return CT_MAX(a, b) - CT_MIN(a, b) < period / TOLERANCE;
}

/* A pool of threads may run one loop, so the release that one waits for may come to another. */
static void take_over(struct ct_drain *drain, uint64_t name, uint64_t release)
{
    for (struct loop *other = ct_hash_table_oldest(&drain->loops); other;
         other = ct_hash_table_newer(&drain->loops, other))
        if (ct_hash_table_id(other) == name &&
            is_near(release, other->release + other->period, other->period))
            other->steady_periods = 0;
}

void ct_periodic_span_began(struct ct_drain *drain, const struct ct_event *begin, uint64_t release)
{
    const uint32_t name = ct_site(begin->site)->name_site;
    struct loop *loop = ct_hash_table_find(&drain->loops, name, begin->track);

    if (!loop && (drain->loops.count == LOOPS_MAX ||
                  !(loop = ct_hash_table_add(&drain->loops, name, begin->track, sizeof *loop))))
        return;

    const uint64_t period = release - loop->release;

    if (is_near(period, loop->period, period)) {
        loop->steady_periods = CT_MIN(loop->steady_periods + 1, STEADY_PERIODS);
    } else {
        take_over(drain, name, release);
        loop->steady_periods = 1;
    }
    loop->begin = *begin;
    loop->tid = ct_track_of(drain, begin->track)->info.tid;
    loop->release = release;
    loop->period = period;
    loop->interruptions = interruptions(drain);
}

static bool is_open(const struct ct_track_state *track, const struct ct_event *begin)
{
    for (size_t depth = 0; depth < track->depth; depth++)
        if (track->open[depth].time == begin->time)
            return true;
    return false;
}

static void put_overrun(struct ct_drain *drain, const struct loop *loop)
{
    const uint32_t track = loop->begin.track;
    const uint64_t now = CT_MAX(drain->floor, ct_track_of(drain, track)->time + 1);
    const struct ct_overrun overrun = {CT_STILL_OPEN | CT_NOT_STARTED, loop->begin.value.id,
                                       .elapsed = now - loop->release - loop->period};
    struct ct_event event = ct_event_with(CT_OVERRUN, track, now, &overrun, sizeof overrun);

    event.site = loop->begin.site;
    ct_stream_builder_put(&drain->builder, &event);
}

/* False if the loop is over. */
static bool check_loop(struct ct_drain *drain, struct loop *loop, uint64_t grace)
{
    const struct ct_track_state *track = ct_track_state(&drain->builder.state, loop->begin.track);

    if (!track || track->info.tid != loop->tid || loop->begin.value.id == CT_NO_DEADLINE)
        return false;
    if (is_open(track, &loop->begin))
        loop->open_at = drain->floor;
    if (loop->steady_periods < STEADY_PERIODS || loop->interruptions != interruptions(drain))
        return true;

    const uint64_t deadline = loop->release + loop->period + loop->begin.value.id;
    const uint64_t last_sign = CT_MAX(loop->begin.time, loop->open_at);

    if (drain->floor <= CT_MAX(deadline, last_sign) + grace)
        return true;
    put_overrun(drain, loop);
    return false;
}

void ct_periodic_spans_check(struct ct_drain *drain, uint64_t grace)
{
    for (struct loop *loop = ct_hash_table_oldest(&drain->loops), *next; loop; loop = next) {
        next = ct_hash_table_newer(&drain->loops, loop);
        if (!check_loop(drain, loop, grace))
            ct_hash_table_remove(&drain->loops, loop);
    }
}
