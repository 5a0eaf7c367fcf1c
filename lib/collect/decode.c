/* Turns one ring's records into events, as far as it can without regard to other threads. */
#include <cactus_trace/inline.h>
#include <string.h>

#include "collect/log_text.h"
#include "collect/state.h"

#define END_TICK_MASK (UINT64_MAX >> 2)

/* Deeper than this, spans.c has more to check. */
#define PLAIN_DEPTH 200

enum outcome {
    GO_ON,
    AT_HORIZON,
    AT_MARKER
};

/* Field by field: to copy a struct whose fields were just stored stalls the CPU. */
CT_INLINE void set_plain(struct ct_event *event, enum ct_kind kind, uint64_t time, uint32_t site,
                         uint32_t track, uint32_t thread)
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

/*
 * Most of the drain's work: plain spans that nest as they should. This does what spans.c and the
 * timeline would, with everything in registers, and stops at the first record that is not so plain.
 */
static CT_NOINLINE const uint64_t *
read_plain_spans(struct ct_drain *drain, const struct ct_ring_reader *reader, const uint64_t *at)
{
    struct ct_track_state *track = ct_track_of(drain, reader->track);
    struct ct_stack *stack = &drain->stacks[reader->track];
    struct ct_batch *batch = &drain->timeline.batch;
    const struct ct_timebase clock = drain->timebase;
    const uint64_t *const head = reader->head;
    uint8_t *const marks = stack->marks;
    struct ct_event *const open = track->open;
    const size_t hidden = stack->depth - track->depth;
    const size_t limit = CT_MIN(CT_MIN(stack->capacity, track->capacity + hidden), PLAIN_DEPTH);
    struct ct_event *out = batch->events + batch->count;
    const uint32_t number = reader->track;
    const uint32_t thread = reader->thread;
    uint64_t last = track->time;
    size_t depth = stack->depth;

    for (const struct ct_event *full = batch->events + CT_BATCH_EVENTS; at != head && out != full;
         out++) {
        uint64_t word = *at;

        if (word & 1) {
            uint64_t ticks = ((word >> 2) - clock.from.tick) & END_TICK_MASK;

            if (ticks >= clock.span || depth == 0 ||
                marks[depth - 1] != (word & 2 ? CT_BY_SCOPE : CT_BY_HAND))
                break;
            last = CT_MAX(clock.from.ns + ct_scale(ticks, clock.scale), last + CT_END_GAP);
            set_plain(out, CT_END, last, open[--depth - hidden].site, number, thread);
            at++;
            continue;
        }

        const struct ct_recent_site *site = ct_site_cache_slot(&drain->sites, word);

        /* That leaves a scope or a begin, of a site that is at hand. */
        if ((word & ~(uint64_t)CACTUS_TRACE_IS_BEGIN_) != site->address || depth >= limit)
            break;

        const uint32_t site_number = site->number;
        uint64_t ticks = at[1] - clock.from.tick;

        if (ticks >= clock.span)
            break;
        CT_PREFETCH(at, 0); /* another core wrote the ring */
        last = CT_MAX(clock.from.ns + ct_scale(ticks, clock.scale), last + 1);
        set_plain(out, CT_BEGIN, last, site_number, number, thread);
        set_plain(&open[depth - hidden], CT_BEGIN, last, site_number, number, thread);
        marks[depth++] = word & CACTUS_TRACE_IS_BEGIN_ ? CT_BY_HAND : CT_BY_SCOPE;
        at += 2;
    }
    /* Of the events, the begins outnumber the ends by what the depth has gained. */
    drain->totals.events +=
        ((size_t)(out - batch->events) - batch->count + depth - stack->depth) / 2;
    batch->count = (size_t)(out - batch->events);
    track->time = last;
    track->depth = depth - hidden;
    stack->depth = depth;
    return at;
}

/* A tick a little past the horizon is the next pass's. One far past it is from before a reset. */
static bool is_future(const struct ct_drain *drain, uint64_t tick)
{
    return tick - drain->timebase.to.tick - 1 < drain->future;
}

static const uint64_t *take_text(struct ct_drain *drain, struct ct_event *event, const uint64_t *at)
{
    static const char null[] = "(null)";
    uint16_t length = *at & CT_TEXT_LENGTH_MASK;

    event->flags = CT_TEXT;
    event->value.text = *at & CT_TEXT_IS_NULL ? null : length ? (const char *)(at + 1) : "";
    event->length = *at & CT_TEXT_IS_NULL ? sizeof null - 1 : length;
    drain->misuse[CT_TEXT_TOO_LONG] += (*at & CT_TEXT_WAS_CUT) != 0;
    return at + 1 + ct_words_for(length);
}

static const uint64_t *take_value(struct ct_drain *drain, struct ct_event *event, unsigned type,
                                  const uint64_t *at)
{
    if (type == CACTUS_TRACE_TEXT_)
        return take_text(drain, event, at);
    event->value.id = *at;
    if (type == CACTUS_TRACE_REAL_)
        event->flags = CT_REAL;
    else if (type == CACTUS_TRACE_UNSIGNED_ && *at > INT64_MAX)
        event->flags = CT_UNSIGNED;
    return at + 1;
}

static void put(struct ct_drain *drain, struct ct_event *event, enum ct_kind kind)
{
    event->kind = (uint8_t)kind;
    drain->totals.events += ct_stream_builder_put(&drain->timeline, event);
}

static CT_NOINLINE const uint64_t *read_log(struct ct_drain *drain, struct ct_event *event,
                                            const uint64_t *record)
{
    struct ct_log_text message;
    int8_t level = (int8_t)record[2];

    ct_log_format(&message, ct_host_site(record[0])->name, record + 2);
    drain->misuse[CT_TEXT_TOO_LONG] += message.cut;
    event->value.text = message.length ? message.text : "";
    event->length = message.length;
    event->flags = (uint8_t)CT_MAX(CT_DEBUG, CT_MIN(level, CT_ERROR));
    put(drain, event, CT_LOG);
    return record + 3 + (record[2] >> 32);
}

static const uint64_t *read_begin(struct ct_drain *drain, struct ct_ring_reader *reader,
                                  struct ct_event *event, unsigned kind, const uint64_t *at)
{
    unsigned mark = kind & CACTUS_TRACE_IS_BEGIN_ ? CT_BY_HAND : CT_BY_SCOPE;

    if (kind >= CACTUS_TRACE_IS_SCOPE_DYNAMIC_) {
        at = take_text(drain, event, at);
    } else if (kind >= CACTUS_TRACE_IS_SCOPE_BUDGET_) {
        event->flags = CT_BUDGET;
        event->value.id = CT_MIN(*at, (uint64_t)INT64_MAX); /* readers have signed integers */
        at++;
    }
    ct_span_begin(drain, reader, event, mark | (event->flags ? CT_FANCY : 0));
    return at;
}

/* Any record with a tick that concerns its own thread alone. Returns the next. */
static const uint64_t *read_timed(struct ct_drain *drain, struct ct_ring_reader *reader,
                                  uint64_t time)
{
    const uint64_t *at = reader->at + 2;
    unsigned kind = *reader->at % CACTUS_TRACE_KINDS_;
    struct ct_event event = ct_ring_reader_event(drain, reader, CT_BEGIN, time);

    event.site = ct_site_cache_find(&drain->sites, *reader->at);
    switch (kind) {
    case CACTUS_TRACE_IS_NEXT_:
        ct_span_next(drain, reader, &event, 0);
        return at;
    case CT_IS_MUTED_NEXT:
    case CT_IS_LOST_NEXT:
        ct_span_next(drain, reader, &event, CT_HIDDEN | (kind == CT_IS_LOST_NEXT ? CT_LOST : 0));
        return at;
    case CACTUS_TRACE_IS_INSTANT_:
    case CACTUS_TRACE_IS_FRAME_:
        put(drain, &event, kind == CACTUS_TRACE_IS_FRAME_ ? CT_FRAME : CT_INSTANT);
        return at;
    case CACTUS_TRACE_IS_COUNTER_:
    case CACTUS_TRACE_IS_COUNTER_ + CACTUS_TRACE_UNSIGNED_:
    case CACTUS_TRACE_IS_COUNTER_ + CACTUS_TRACE_REAL_:
        at = take_value(drain, &event, kind - CACTUS_TRACE_IS_COUNTER_, at);
        put(drain, &event, CT_COUNTER);
        return at;
    case CACTUS_TRACE_IS_LOG_:
        return read_log(drain, &event, reader->at);
    case CACTUS_TRACE_IS_SNAPSHOT_:
        at = take_text(drain, &event, at);
        event.flags = 0;
        put(drain, &event, CT_SNAPSHOT);
        return at;
    default:
        return read_begin(drain, reader, &event, kind, at);
    }
}

static const uint64_t *read_untimed(struct ct_drain *drain, struct ct_ring_reader *reader,
                                    unsigned kind)
{
    if (kind == CT_IS_WRAP)
        return reader->ring->data;
    if (kind == CT_IS_GAP) {
        struct ct_ring_gap gap;

        memcpy(&gap, reader->at + 1, sizeof gap);
        ct_spans_apply_gap(drain, reader, &gap);
        return reader->at + CT_GAP_WORDS;
    }

    struct ct_event event = ct_ring_reader_event(drain, reader, CT_ARG, 0);
    const uint64_t *next = take_value(drain, &event, kind - CACTUS_TRACE_IS_ARG_, reader->at + 1);

    event.site = ct_site_cache_find(&drain->sites, *reader->at);
    ct_span_argument(drain, reader, &event);
    return next;
}

static enum outcome read_one(struct ct_drain *drain, struct ct_ring_reader *reader)
{
    uint64_t word = *reader->at;
    unsigned kind = word % CACTUS_TRACE_KINDS_;
    bool is_end = word & 1;

    if (!is_end && (kind >= CT_IS_GAP || !cactus_trace_has_tick_(kind))) {
        reader->at = read_untimed(drain, reader, kind);
        return GO_ON;
    }

    /* An end keeps the low 62 bits of its tick, and the rest are those of the nearest reading. */
    uint64_t base = drain->timebase.to.tick;
    uint64_t tick = is_end ? base + (uint64_t)((int64_t)(word - base * 4) >> 2) : reader->at[1];

    if (is_future(drain, tick))
        return AT_HORIZON;

    uint64_t time = ct_drain_ns(drain, tick);

    if (is_end) {
        ct_span_end(drain, reader, word & 2 ? CT_BY_SCOPE : CT_BY_HAND, time);
        reader->at++;
    } else if (kind >= CACTUS_TRACE_IS_FLOW_BEGIN_ && kind <= CT_IS_FIBER_LEAVE) {
        reader->due = time;
        reader->deferrals = 0;
        return AT_MARKER;
    } else {
        reader->at = read_timed(drain, reader, time);
    }
    return GO_ON;
}

bool ct_ring_reader_run(struct ct_drain *drain, struct ct_ring_reader *reader)
{
    enum outcome outcome = GO_ON;

    while (outcome == GO_ON && reader->at != reader->head) {
        if (*reader->at & 1 || *reader->at % CACTUS_TRACE_KINDS_ <= CACTUS_TRACE_IS_BEGIN_)
            reader->at = read_plain_spans(drain, reader, reader->at);
        if (reader->at != reader->head)
            outcome = read_one(drain, reader);
        ct_ring_consume(reader->ring, reader->at);
    }
    return outcome == AT_MARKER;
}
