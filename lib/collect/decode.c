#include "collect/decode.h"

#include <string.h>

#include "collect/fibers.h"
#include "collect/log_text.h"
#include "collect/loss.h"
#include "collect/spans.h"
#include "record/extended.h"
#include "record/ring_text.h"
#include "stream/kinds.h"

#define END_TICK_MASK (UINT64_MAX >> 2)

enum read_result {
    WAS_READ,
    AT_HORIZON,
    AT_MARKER
};

/* Moves past the caller word and returns it, if that is what comes next. Otherwise 0. */
CT_INLINE uint64_t take_caller(const uint64_t **at)
{
    return ct_is_caller_word(**at) ? *(*at)++ : 0;
}

/* `record` is a begin. */
CT_INLINE struct ct_open_span open_span(const uint64_t *record, uint64_t caller, uint32_t site,
                                        unsigned flags)
{
    return (struct ct_open_span){caller, caller ? cactus_trace_scope_id_(record, record[1]) : 0,
                                 site, (uint8_t)flags};
}

/*
 * The drain's hot loop, for plain spans: those with no budget or run-time name, whose ends match
 * their begins. It does the work of spans.c and the stream builder with its state in registers, and
 * returns the first record that needs more.
 */
static CT_NOINLINE const uint64_t *
read_plain_spans(struct ct_drain *drain, const struct ct_ring_reader *reader, const uint64_t *at)
{
    struct ct_track_state *track = ct_track_of(drain, reader->track);
    struct ct_span_stack *stack = &drain->stacks[reader->track];
    struct ct_batch *batch = &drain->builder.batch;
    const struct ct_timebase clock = drain->timebase;
    /* Reads nothing while a span has CT_SPAN_HAS_ENDED, since only spans.c cuts those. */
    const uint64_t *const head = stack->ended ? at : reader->head;
    struct ct_open_span *const spans = stack->open;
    struct ct_event *const open = track->open;
    const size_t hidden = stack->depth - track->depth;
    const size_t limit =
        CT_MIN(CT_MIN(stack->capacity, track->capacity + hidden), CT_LEAK_CHECK_DEPTH);
    struct ct_event *out = batch->events + batch->count;
    const uint32_t number = reader->track;
    const uint32_t thread = reader->thread;
    uint64_t last = track->time;
    size_t depth = stack->depth;

    for (const struct ct_event *full = batch->events + CT_BATCH_EVENTS; at != head && out != full;
         out++) {
        const uint64_t *record = at;
        const uint64_t caller = take_caller(&record);
        const uint64_t word = *record;

        if (ct_is_end(word)) {
            uint64_t ticks = ((word >> 2) - clock.from.tick) & END_TICK_MASK;

            if (ticks >= clock.span || depth == 0 ||
                spans[depth - 1].flags != (word & 2 ? CT_BY_SCOPE : CT_BY_HAND) ||
                (word & 2 && spans[depth - 1].id != ct_ended_scope_id(caller)))
                break;
            last = CT_MAX(clock.from.ns + ct_scale(ticks, clock.scale), last + CT_END_MARGIN);
            ct_event_set(out, CT_END, last, open[--depth - hidden].site, number, thread);
            at = record + 1;
            continue;
        }

        const struct ct_recent_site *site = ct_site_cache_slot(&drain->sites, word);

        /* One compare checks that the code is SCOPE or BEGIN, and that the site is cached. */
        if ((word & ~(uint64_t)CACTUS_TRACE_IS_BEGIN_) != site->address || depth >= limit)
            break;

        const uint32_t site_number = site->number;
        uint64_t ticks = record[1] - clock.from.tick;

        if (ticks >= clock.span)
            break;
        CT_PREFETCH(at, 0); /* the ring is in the cache of the core that wrote it */
        last = CT_MAX(clock.from.ns + ct_scale(ticks, clock.scale), last + 1);
        ct_event_set(out, CT_BEGIN, last, site_number, number, thread);
        ct_event_set(&open[depth - hidden], CT_BEGIN, last, site_number, number, thread);
        spans[depth++] = open_span(record, caller, site_number,
                                   word & CACTUS_TRACE_IS_BEGIN_ ? CT_BY_HAND : CT_BY_SCOPE);
        at = record + 2;
    }
    /* Only begins count. They outnumber the ends by what the depth has gained. */
    drain->event_count += ((size_t)(out - batch->events) - batch->count + depth - stack->depth) / 2;
    batch->count = (size_t)(out - batch->events);
    track->time = last;
    track->depth = depth - hidden;
    stack->depth = depth;
    return at;
}

/* A tick a little past the horizon waits for the next pass. One far past it predates a reset. */
static bool is_past_horizon(const struct ct_drain *drain, uint64_t tick)
{
    return tick - drain->timebase.to.tick - 1 < drain->horizon_slack;
}

/* Returns the word after the text. */
static const uint64_t *read_text(struct ct_drain *drain, struct ct_event *event, const uint64_t *at)
{
    static const char null[] = "(null)";
    uint16_t length = *at & CT_TEXT_LENGTH_MASK;

    event->value.text = *at & CT_TEXT_IS_NULL ? null : length ? (const char *)(at + 1) : "";
    event->length = *at & CT_TEXT_IS_NULL ? sizeof null - 1 : length;
    drain->misuse[CT_TEXT_TOO_LONG] += (*at & CT_TEXT_WAS_CUT) != 0;
    return at + ct_stored_text_words(*at);
}

/*
 * A budget of UINT64_MAX means no deadline, and is shown as INT64_MAX because readers have signed
 * integers. Any other with the top bit set is negative, and so already spent.
 */
static void read_number(struct ct_event *event, uint64_t word)
{
    event->value.id = word;
    if (word <= INT64_MAX)
        event->flags &= (uint8_t)~CT_UNSIGNED;
    else if (event->flags == CT_BUDGET)
        event->value.id = word == UINT64_MAX ? INT64_MAX : 0;
}

/* Not inlined, to keep its large buffer out of the caller's frame. Returns the next record. */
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
    ct_drain_put(drain, event);
    return ct_log_end(record + 2);
}

/* Reads a record that yields one event, other than an end or a marker. Returns the next. */
static const uint64_t *read_event(struct ct_drain *drain, struct ct_ring_reader *reader,
                                  const uint64_t *record, uint64_t caller, uint64_t time)
{
    const unsigned code = *record % CACTUS_TRACE_KINDS_;
    const struct ct_record_type *type = &ct_record_types[code];
    const uint64_t *at = record + (type->traits & CT_RECORD_TICK ? 2 : 1);
    struct ct_event event = ct_ring_reader_event(drain, reader, CT_BEGIN, time);

    event.site = ct_site_cache_find(&drain->sites, *record);
    event.kind = type->kind;
    event.flags = type->flags;
    if (type->traits & CT_RECORD_VALUE)
        read_number(&event, *at++);
    else if (type->traits & CT_RECORD_TEXT)
        at = read_text(drain, &event, at);

    if (type->traits & CT_RECORD_PHASE)
        ct_span_next(drain, reader, &event, caller,
                     code == CACTUS_TRACE_IS_NEXT_ ? 0 : ct_placeholder(code == CT_IS_LOST_NEXT));
    else if (type->kind == CT_BEGIN)
        ct_span_begin(drain, reader, &event,
                      open_span(record, caller, event.site,
                                type->ended_by | (event.flags ? CT_SPAN_HAS_VALUE : 0)));
    else if (type->kind == CT_ARG)
        ct_span_argument(drain, reader, &event);
    else if (type->kind == CT_LOG)
        at = read_log(drain, &event, record);
    else
        ct_drain_put(drain, &event);
    return at;
}

/* Begins a span with the event's fields as its arguments. They count as part of the span. */
static void begin_generic_span(struct ct_drain *drain, struct ct_ring_reader *reader,
                               struct ct_event *event)
{
    struct ct_event begin = ct_ring_reader_event(drain, reader, CT_BEGIN, event->time);
    struct ct_field_value fields[CT_FIELDS_MAX];

    if (event->site == CT_NO_SITE)
        event->site = ct_site_cache_named(&drain->sites, ct_kinds[event->kind].name);
    begin.site = event->site;
    if (!ct_span_begin(drain, reader, &begin, (struct ct_open_span){.flags = CT_BY_HAND}))
        return;
    for (size_t i = 0, count = ct_event_fields(event, fields); i < count; i++) {
        struct ct_event *argument = &fields[i].as_arg;

        argument->kind = CT_ARG;
        argument->time = begin.time;
        argument->site = ct_site_cache_named(&drain->sites, fields[i].name);
        argument->track = begin.track;
        argument->thread = begin.thread;
        ct_stream_builder_put(&drain->builder, argument);
    }
}

static void put_generic(struct ct_drain *drain, struct ct_ring_reader *reader,
                        struct ct_event *event, const uint64_t *payload)
{
    const struct ct_kind_info *info = &ct_kinds[event->kind];

    event->site = ct_site_cache_find(&drain->sites, *reader->at);
    if (info->value_type == CT_VALUE_TEXT) {
        read_text(drain, event, payload);
    } else if (info->words) {
        event->value.payload = payload;
        event->length = (uint16_t)(info->words * sizeof *payload);
    }
    if (ct_event_is(event, CT_GENERIC_SPAN))
        begin_generic_span(drain, reader, event);
    else
        ct_drain_put(drain, event);
}

static CT_NOINLINE enum read_result read_extended(struct ct_drain *drain,
                                                  struct ct_ring_reader *reader)
{
    struct ct_event event = ct_ring_reader_event(drain, reader, ct_extended_kind(reader->at), 0);
    const uint64_t *at = reader->at + 2;

    if (ct_event_is(&event, CT_TIMED)) {
        if (is_past_horizon(drain, *at))
            return AT_HORIZON;
        event = ct_ring_reader_event(drain, reader, event.kind, ct_drain_ns(drain, *at++));
    } else {
        event.time = ct_track_of(drain, reader->track)->time;
    }
    if (ct_event_is(&event, CT_GENERIC_INSTANT | CT_GENERIC_SPAN))
        put_generic(drain, reader, &event, at);
    else
        reader->unreported.events++;
    reader->at += ct_extended_words(reader->at);
    return WAS_READ;
}

static CT_NOINLINE const uint64_t *read_gap(struct ct_drain *drain, struct ct_ring_reader *reader)
{
    struct ct_ring_gap gap;

    memcpy(&gap, reader->at + 1, sizeof gap);

    uint64_t time = ct_drain_ns(drain, gap.lost.tick);

    if (gap.left_fiber)
        ct_fiber_leave(drain, reader, time, CT_CUT);
    ct_loss_catch_up(drain, reader->thread, gap.lost, &reader->full_reported);
    ct_spans_apply_gap(drain, reader->track, &gap, time);
    return reader->at + CT_GAP_WORDS;
}

static enum read_result read_end(struct ct_drain *drain, struct ct_ring_reader *reader,
                                 const uint64_t *record, uint64_t caller)
{
    /* An end keeps the low 62 bits of its tick. The rest are those that put it near the horizon. */
    uint64_t horizon = drain->timebase.to.tick;
    uint64_t tick = horizon + (uint64_t)((int64_t)(*record - horizon * 4) >> 2);

    if (is_past_horizon(drain, tick))
        return AT_HORIZON;
    if (*record % 4 == CACTUS_TRACE_IS_SCOPE_END_)
        ct_span_end_scope(drain, reader, caller, ct_drain_ns(drain, tick));
    else
        ct_span_end_by_hand(drain, reader, caller, ct_drain_ns(drain, tick));
    reader->at = record + 1;
    return WAS_READ;
}

/* Only a begin or an end follows a caller word, so any other `record` is at reader->at. */
static enum read_result read_record(struct ct_drain *drain, struct ct_ring_reader *reader)
{
    const uint64_t *record = reader->at;
    const uint64_t caller = take_caller(&record);

    if (ct_is_end(*record))
        return read_end(drain, reader, record, caller);

    unsigned code = *record % CACTUS_TRACE_KINDS_;
    const struct ct_record_type *type = &ct_record_types[code];
    uint64_t time = 0;

    if (type->traits & CT_RECORD_TICK) {
        if (is_past_horizon(drain, record[1]))
            return AT_HORIZON;
        time = ct_drain_ns(drain, record[1]);
    }
    if (type->traits & CT_RECORD_MERGED) {
        reader->due = time;
        reader->deferrals = 0;
        return AT_MARKER;
    }
    if (type->kind != CT_NO_KIND)
        reader->at = read_event(drain, reader, record, caller, time);
    else if (code == CT_IS_EXTENDED)
        return read_extended(drain, reader);
    else if (code == CT_IS_GAP)
        reader->at = read_gap(drain, reader);
    else
        reader->at = reader->ring->data; /* CT_IS_WRAP */
    return WAS_READ;
}

/* Whether a record is an end, or a begin with neither a budget nor a run-time name. */
static bool may_be_plain(const uint64_t *record)
{
    take_caller(&record);

    unsigned code = *record % CACTUS_TRACE_KINDS_;

    return ct_is_end(*record) || code == CACTUS_TRACE_IS_SCOPE_ || code == CACTUS_TRACE_IS_BEGIN_;
}

bool ct_decode_until_marker(struct ct_drain *drain, struct ct_ring_reader *reader)
{
    enum read_result result = WAS_READ;

    while (result == WAS_READ && reader->at != reader->head) {
        if (may_be_plain(reader->at))
            reader->at = read_plain_spans(drain, reader, reader->at);
        if (reader->at != reader->head)
            result = read_record(drain, reader);
        ct_ring_consume(reader->ring, reader->at);
    }
    return result == AT_MARKER;
}
