#include "collect/extended_records.h"

#include "collect/call_spans.h"
#include "collect/given_spans.h"
#include "collect/loop_ticks.h"
#include "collect/record_text.h"
#include "collect/spans.h"
#include "record/extended.h"
#include "stream/kinds.h"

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

    if (info->value_type == CT_VALUE_TEXT) {
        ct_record_read_text(drain, event, payload);
    } else if (info->words) {
        event->value.payload = payload;
        event->length = (uint16_t)(info->words * sizeof *payload);
    }
    if (ct_event_is(event, CT_GENERIC_SPAN))
        begin_generic_span(drain, reader, event);
    else
        ct_drain_put(drain, event);
}

/* `event` has the record's kind, time and site. */
static void read_payload(struct ct_drain *drain, struct ct_ring_reader *reader,
                         struct ct_event *event, const uint64_t *payload, size_t words)
{
    switch (event->kind) {
    case CT_SPAN_AT:
        ct_given_span_put(drain, reader, event->site, payload[0], payload[1]);
        break;
    case CT_WATCHED_CALL:
        ct_call_span_begin(drain, reader, event->time, event->site, (const void *)payload, words);
        break;
    case CT_CALL_RESULT:
        ct_call_span_add_result(drain, reader, event->site, (const void *)payload, words);
        break;
    case CT_LOOP_WAKE:
        ct_loop_tick_begin(drain, reader, event->time, event->site, (const void *)payload);
        break;
    case CT_LOOP_SLEEP:
        ct_loop_tick_end(drain, reader, event->time, *payload);
        break;
    default:
        if (ct_event_is(event, CT_GENERIC_INSTANT | CT_GENERIC_SPAN))
            put_generic(drain, reader, event, payload);
        else
            reader->unreported.events++;
    }
}

bool ct_extended_record_read(struct ct_drain *drain, struct ct_ring_reader *reader)
{
    struct ct_event event = ct_ring_reader_event(drain, reader, ct_extended_kind(reader->at), 0);
    const uint64_t *payload = reader->at + 2;
    const uint64_t *end = reader->at + ct_extended_words(reader->at);

    if (!ct_event_is(&event, CT_TIMED))
        event.time = ct_track_of(drain, reader->track)->time;
    else if (ct_drain_is_past_horizon(drain, *payload))
        return false;
    else
        event = ct_ring_reader_event(drain, reader, event.kind, ct_drain_ns(drain, *payload++));
    event.site = ct_site_cache_find(&drain->sites, *reader->at);
    read_payload(drain, reader, &event, payload, (size_t)(end - payload));
    reader->at = end;
    return true;
}
