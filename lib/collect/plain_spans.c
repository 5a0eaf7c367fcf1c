#include "collect/plain_spans.h"

#include "chunk/span_run.h"
#include "collect/open_spans.h"
#include "collect/run_time_names.h"

#define END_TICK_MASK (UINT64_MAX >> 2)
#define RUN_MAX 4096 /* words, between two checks of whether the chunk is full */
#define FRESH_MAX 64

/* A span that began in this run. Most also end in it, and so never reach the track's stacks. */
struct fresh_span {
    uint64_t end_key;   /* what end_key() gives for its end */
    const uint64_t *at; /* its record, from the caller word on */
    uint64_t time;
};

/* What an end must agree in with its begin: how it ends a span, and a scope's id. */
CT_INLINE uint64_t end_key(bool is_scope, uint32_t id)
{
    return is_scope ? id : UINT64_MAX;
}

/* Pops the track's innermost span, which began before this run, if the end is its own. */
static bool pop_earlier_span(struct ct_drain *drain, const struct ct_ring_reader *reader,
                             uint64_t key)
{
    struct ct_span_stack *stack = &drain->stacks[reader->track];
    const struct ct_open_span *span = CT_SPAN_TOP(*stack);

    if (!span || (span->flags != CT_BY_SCOPE && span->flags != CT_BY_HAND) ||
        end_key(span->flags == CT_BY_SCOPE, span->id) != key)
        return false;
    stack->depth--;
    ct_track_of(drain, reader->track)->depth--;
    return true;
}

static void push_fresh_span(struct ct_drain *drain, const struct ct_ring_reader *reader,
                            const struct fresh_span *span)
{
    struct ct_span_stack *stack = &drain->stacks[reader->track];
    struct ct_track_state *track = ct_track_of(drain, reader->track);
    const uint64_t *record = span->at;
    const uint64_t caller = ct_take_caller(&record);
    const uint32_t site = ct_site_cache_find(&drain->sites, *record);

    ct_event_set(&track->open[track->depth++], CT_BEGIN, span->time, site, reader->track,
                 reader->thread);
    stack->open[stack->depth++] =
        (struct ct_open_span){caller, ct_scope_id(record, caller, reader->ring->moved_by), site,
                              *record & CACTUS_TRACE_IS_BEGIN_ ? CT_BY_HAND : CT_BY_SCOPE};
}

/* How many fresh spans the track's stacks can take, short of the depth that spans.c watches. */
static size_t room_on_stacks(const struct ct_drain *drain, uint32_t number)
{
    const struct ct_span_stack *stack = &drain->stacks[number];
    const struct ct_track_state *track = ct_track_of(drain, number);
    const size_t limit = CT_MIN(stack->capacity, CT_LEAK_CHECK_DEPTH);
    const size_t room = CT_MIN(limit - stack->depth, track->capacity - track->depth);

    return CT_MIN(room, FRESH_MAX);
}

const uint64_t *ct_plain_spans_pack(struct ct_drain *drain, const struct ct_ring_reader *reader,
                                    const uint64_t *at)
{
    struct ct_encoder *encoder = &drain->encoder;
    struct ct_span_run run = ct_span_run_open(encoder, reader->track, reader->thread, RUN_MAX);

    /* Only spans.c cuts a span with CT_SPAN_HAS_ENDED, or a pile that has leaked. */
    if (run.room == 0 || drain->stacks[reader->track].ended ||
        drain->stacks[reader->track].depth >= CT_LEAK_CHECK_DEPTH)
        return at;

    const struct ct_timebase clock = drain->timebase;
    const uint32_t moved_by = reader->ring->moved_by;
    const size_t depth = drain->stacks[reader->track].depth;
    /* A record takes a word at least. One that wraps the ring is not plain, and ends the run. */
    const uint64_t *const stop =
        at +
        CT_MIN(run.room, (size_t)((reader->head < at ? reader->ring->end : reader->head) - at));
    struct fresh_span fresh[FRESH_MAX];
    struct fresh_span *top = fresh;
    const struct fresh_span *full = fresh + room_on_stacks(drain, reader->track);
    size_t begins = 0;

    while (at < stop) {
        const uint64_t *record = at;
        const uint64_t caller = ct_take_caller(&record);
        const uint64_t word = *record;

        if (ct_is_end(word)) {
            const uint64_t ticks = ((word >> 2) - clock.from.tick) & END_TICK_MASK;
            const uint64_t key = end_key(word & 2, ct_ended_scope_id(caller));

            if (CT_UNLIKELY(ticks >= clock.span))
                break;
            if (CT_LIKELY(top != fresh && top[-1].end_key == key))
                top--;
            else if (top == fresh && pop_earlier_span(drain, reader, key))
                full += full < fresh + FRESH_MAX;
            else
                break;

            const uint64_t time = clock.from.ns + ct_scale(ticks, clock.scale);

            ct_span_run_put(&run, encoder, CT_STEP_END, CT_MAX(time, run.clock + CT_END_MARGIN));
            at = record + 1;
            continue;
        }

        const struct ct_recent_site *site = ct_site_cache_slot(&drain->sites, word);

        /* One compare checks that the code is SCOPE or BEGIN, and that the site is cached. */
        if (CT_UNLIKELY((word & ~(uint64_t)CACTUS_TRACE_IS_BEGIN_) != site->address || top == full))
            break;

        const uint32_t step = ct_dictionary_writer_begin_step(&encoder->dictionary, site->number);
        const uint64_t ticks = record[1] - clock.from.tick;

        if (CT_UNLIKELY(ticks >= clock.span || !step || ct_has_rename(reader, record + 2)))
            break;

        const uint64_t time = clock.from.ns + ct_scale(ticks, clock.scale);

        CT_PREFETCH(at); /* the ring is in the cache of the core that wrote it */
        ct_span_run_put(&run, encoder, step, CT_MAX(time, run.clock + 1));
        *top++ = (struct fresh_span){
            end_key(!(word & CACTUS_TRACE_IS_BEGIN_), ct_scope_id(record, caller, moved_by)), at,
            run.clock};
        at = record + 2;
        begins++;
    }
    for (const struct fresh_span *span = fresh; span < top; span++)
        push_fresh_span(drain, reader, span);

    const size_t ends = depth + begins - drain->stacks[reader->track].depth;

    ct_span_run_close(&run, encoder, begins + ends, begins);
    drain->event_count += begins;
    return at;
}
