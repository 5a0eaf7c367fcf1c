#include "collect/budgets.h"

#include "collect/evidence.h"
#include "collect/off_cpu.h"
#include "collect/periodic_spans.h"

/* Spans that are cut leave their entries behind, so the oldest are removed. */
#define RELEASES_MAX 4096

static bool is_tick_without_marker(const struct ct_event *begin)
{
    return ct_site_has_category(begin->site, CT_CATEGORY_LOOP);
}

static uint64_t release_of(const struct ct_drain *drain, const struct ct_event *begin)
{
    const uint64_t *release = ct_hash_table_find(&drain->releases, begin->time, begin->track);

    return release ? *release : begin->time;
}

static void put_overrun(struct ct_drain *drain, const struct ct_event *begin,
                        struct ct_ring_reader *reader, uint64_t now, uint64_t flags)
{
    const uint64_t release = release_of(drain, begin);
    struct ct_overrun overrun = {
        .flags = flags, .budget = begin->value.id, .elapsed = now - CT_MIN(release, now)};
    struct ct_event event = ct_event_with(CT_OVERRUN, begin->track, now, &overrun, sizeof overrun);

    /* Early enough that the span's end, which follows, keeps its own time. */
    if (!(flags & CT_STILL_OPEN))
        event.time -= CT_END_MARGIN;
    event.site = begin->site;
    event.thread = reader ? reader->thread : begin->track;
    ct_off_cpu_explain(drain, reader, begin, now, &overrun);
    ct_stream_builder_put(&drain->builder, &event);
}

/* The kernel's records are of a thread, and a fiber's span may go on on another. */
static unsigned watched_since(const struct ct_drain *drain, const struct ct_ring_reader *reader,
                              const struct ct_event *begin)
{
    const bool is_fibers = ct_ring_reader_is_in_fiber(reader) && !is_tick_without_marker(begin);

    if (!reader->is_watched)
        return 0;
    return (drain->watch & ~drain->unavailable & CT_WATCH_BY_WRAPPERS) |
           (is_fibers ? 0 : ct_off_cpu_watched_since(reader, begin->time));
}

static void add_list(struct ct_innermost span, const char *name, unsigned watch)
{
    ct_add_text(span, name, ct_strview(ct_watch_list(watch).text));
}

static void put_watched(struct ct_drain *drain, struct ct_ring_reader *reader, unsigned watched)
{
    reader->watched = watched;
    add_list(ct_innermost_of(drain, reader), CT_ARG_WATCHED, watched);
    if (watched != drain->watch)
        add_list(ct_innermost_of(drain, reader), CT_ARG_UNAVAILABLE, drain->watch & ~watched);
}

void ct_budget_begin(struct ct_drain *drain, struct ct_ring_reader *reader,
                     const struct ct_event *begin)
{
    drain->has_budgets = true;
    reader->has_own_budgets = reader->has_own_budgets || !is_tick_without_marker(begin);
    ct_off_cpu_span_began(drain, reader, begin);
    if (drain->watch)
        put_watched(drain, reader, watched_since(drain, reader, begin));
}

void ct_budget_set_release(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t release)
{
    const struct ct_event *innermost = CT_SPAN_TOP(*ct_track_of(drain, reader->track));

    if (!innermost || !(innermost->flags & CT_BUDGET))
        return;

    const struct ct_event begin = *innermost;

    if (release > begin.time + CT_FUTURE_MAX) {
        drain->misuse[CT_RELEASE_IN_FUTURE]++;
        return;
    }
    if (drain->releases.count == RELEASES_MAX)
        ct_hash_table_remove(&drain->releases, ct_hash_table_oldest(&drain->releases));

    uint64_t *entry = ct_hash_table_add(&drain->releases, begin.time, begin.track, sizeof *entry);

    if (entry)
        *entry = release;
    ct_add_number(ct_innermost_of(drain, reader), CT_ARG_WAKE, (int64_t)(begin.time - release));
    ct_off_cpu_explain_wake(drain, reader, release);

    /* Where a loop with no markers sleeps for long, that is what it asked for. */
    if (!ct_ring_reader_is_in_fiber(reader) && !is_tick_without_marker(&begin))
        ct_periodic_span_began(drain, &begin, release);
}

void ct_budget_check_end(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t time)
{
    const struct ct_track_state *track = ct_track_of(drain, reader->track);
    const struct ct_event *begin = &track->open[track->depth - 1];

    if (!(begin->flags & CT_BUDGET))
        return;

    uint64_t *release = ct_hash_table_find(&drain->releases, begin->time, begin->track);
    const uint64_t from = release ? CT_MIN(*release, time) : begin->time;

    if (time - from > begin->value.id || begin->value.id == 0)
        put_overrun(drain, begin, reader, time, 0);
    if (release)
        ct_hash_table_remove(&drain->releases, release);
    ct_off_cpu_span_ended(drain, reader, begin, time);
    if (drain->watch && watched_since(drain, reader, begin) != reader->watched)
        put_watched(drain, reader, watched_since(drain, reader, begin));
}

/* The reader of the track's thread, or of the thread that runs its fiber; or NULL. */
static struct ct_ring_reader *reader_of(const struct ct_drain *drain, uint32_t track)
{
    for (size_t i = 0; i < drain->reader_count; i++)
        if (drain->readers[i]->thread == track || drain->readers[i]->track == track)
            return drain->readers[i];
    return NULL;
}

/* A span that began after its deadline counts from its begin. CT_NEVER for no deadline. */
static uint64_t overdue_from(const struct ct_drain *drain, const struct ct_event *begin)
{
    uint64_t deadline;

    if (!(begin->flags & CT_BUDGET) ||
        __builtin_add_overflow(release_of(drain, begin), begin->value.id, &deadline))
        return CT_NEVER;
    return CT_MAX(deadline, begin->time);
}

void ct_budgets_check_open(struct ct_drain *drain, uint64_t grace)
{
    uint64_t from = drain->budgets_checked_until;
    uint64_t until = drain->floor - CT_MIN(grace, drain->floor);

    if (until <= from)
        return;
    drain->budgets_checked_until = until;
    for (uint32_t number = 0; drain->has_budgets && number < drain->builder.state.count; number++) {
        const struct ct_track_state *track = ct_track_of(drain, number);

        for (size_t depth = 0; depth < track->depth; depth++) {
            const struct ct_event *begin = &track->open[depth];
            const uint64_t deadline = overdue_from(drain, begin);

            /* With no marker to end it, a loop's last tick takes in whatever follows the loop. */
            if (deadline > from && deadline <= until && (grace || !is_tick_without_marker(begin)))
                put_overrun(drain, begin, reader_of(drain, number),
                            CT_MAX(drain->floor, track->time + 1), CT_STILL_OPEN);
        }
    }
}
