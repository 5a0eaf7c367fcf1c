#include "collect/budgets.h"

#include "collect/off_cpu.h"

static void put_overrun(struct ct_drain *drain, const struct ct_event *begin,
                        struct ct_ring_reader *reader, uint64_t now, uint64_t flags)
{
    struct ct_overrun overrun = {
        .flags = flags, .budget = begin->value.id, .elapsed = now - begin->time};
    struct ct_event event = ct_event_with(CT_OVERRUN, begin->track, now, &overrun, sizeof overrun);

    /* Early enough that the span's end, which follows, keeps its own time. */
    if (!(flags & CT_STILL_OPEN))
        event.time -= CT_END_MARGIN;
    event.site = begin->site;
    event.thread = reader ? reader->thread : begin->track;
    ct_off_cpu_explain(drain, reader, begin, &overrun);
    ct_stream_builder_put(&drain->builder, &event);
}

void ct_budget_begin(struct ct_drain *drain, struct ct_ring_reader *reader,
                     const struct ct_event *begin)
{
    drain->has_budgets = true;
    ct_off_cpu_span_began(drain, reader, begin);
}

void ct_budget_check_end(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t time)
{
    const struct ct_track_state *track = ct_track_of(drain, reader->track);
    const struct ct_event *begin = &track->open[track->depth - 1];

    if (!(begin->flags & CT_BUDGET))
        return;
    if (time - begin->time > begin->value.id)
        put_overrun(drain, begin, reader, time, 0);
    ct_off_cpu_span_ended(reader, begin);
}

/* The reader of the track's thread, or of the thread that runs its fiber; or NULL. */
static struct ct_ring_reader *reader_of(const struct ct_drain *drain, uint32_t track)
{
    for (size_t i = 0; i < drain->reader_count; i++)
        if (drain->readers[i]->thread == track || drain->readers[i]->track == track)
            return drain->readers[i];
    return NULL;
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
            uint64_t deadline;

            if ((begin->flags & CT_BUDGET) &&
                !__builtin_add_overflow(begin->time, begin->value.id, &deadline) &&
                deadline > from && deadline <= until)
                put_overrun(drain, begin, reader_of(drain, number),
                            CT_MAX(drain->floor, track->time + 1), CT_STILL_OPEN);
        }
    }
}
