#include "collect/decode.h"

#include <string.h>

#include "collect/call_spans.h"
#include "collect/commit.h"
#include "collect/extended_records.h"
#include "collect/fibers.h"
#include "collect/log_text.h"
#include "collect/loss.h"
#include "collect/plain_spans.h"
#include "collect/record_text.h"
#include "collect/ring_readers.h"
#include "collect/run_time_names.h"
#include "collect/spans.h"

enum read_result {
    WAS_READ,
    AT_HORIZON,
    AT_MARKER
};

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
        event->value.id = word == UINT64_MAX ? CT_NO_DEADLINE : 0;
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

/* `next` is the place after the event's record. Returns the place after its name, if it has one. */
static const uint64_t *read_name(struct ct_drain *drain, const struct ct_ring_reader *reader,
                                 struct ct_event *event, const uint64_t *next)
{
    if (event->kind == CT_BEGIN && event->flags != CT_BUDGET && ct_has_rename(reader, next))
        return ct_run_time_name_as_text(drain, event, next);
    if (!ct_has_run_time_name(reader, next))
        return next;
    return event->kind == CT_INSTANT ? ct_run_time_name_as_text(drain, event, next)
                                     : ct_run_time_name_as_site(drain, event, next);
}

/* Reads a record that yields one event, other than an end or a marker. Returns the next. */
static const uint64_t *read_event(struct ct_drain *drain, struct ct_ring_reader *reader,
                                  const uint64_t *record, uint64_t caller, uint64_t time)
{
    const unsigned code = *record % CACTUS_TRACE_KINDS_;
    const struct ct_record_type *type = &ct_record_types[code];
    const uint64_t *at = record + (type->traits & CT_RECORD_TICK ? 2 : 1);
    struct ct_event event = ct_ring_reader_event(drain, reader, CT_BEGIN, time);

    /* A rename that gets here comes too late for its span's begin, and is kept as an argument. */
    event.site = *record == CACTUS_TRACE_RENAME_ ? ct_site_cache_named(&drain->sites, "name")
                                                 : ct_site_cache_find(&drain->sites, *record);
    event.kind = type->kind;
    event.flags = type->flags;
    if (type->traits & CT_RECORD_VALUE)
        read_number(&event, *at++);
    else if (type->traits & CT_RECORD_TEXT)
        at = ct_record_read_text(drain, &event, at);
    if (type->kind != CT_LOG)
        at = read_name(drain, reader, &event, at);

    if (type->traits & CT_RECORD_PHASE)
        ct_span_next(drain, reader, &event, caller,
                     code == CACTUS_TRACE_IS_NEXT_ ? 0 : ct_placeholder(code == CT_IS_LOST_NEXT));
    else if (type->kind == CT_BEGIN)
        ct_span_begin(drain, reader, &event,
                      (struct ct_open_span){
                          caller, ct_scope_id(record, caller, reader->ring->moved_by), event.site,
                          (uint8_t)(type->ended_by | (event.flags ? CT_SPAN_HAS_VALUE : 0))});
    else if (*record == CACTUS_TRACE_RELEASE_)
        ct_span_set_release(drain, reader, event.value.id);
    else if (type->kind == CT_ARG)
        ct_span_argument(drain, reader, &event);
    else if (type->kind == CT_LOG)
        at = read_log(drain, &event, record);
    else
        ct_drain_put(drain, &event);
    return at;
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
    return reader->at + CT_RING_GAP_WORDS;
}

static enum read_result read_end(struct ct_drain *drain, struct ct_ring_reader *reader,
                                 const uint64_t *record, uint64_t caller)
{
    /* An end keeps the low 62 bits of its tick. The rest are those that put it near the horizon. */
    uint64_t horizon = drain->timebase.to.tick;
    uint64_t tick = horizon + (uint64_t)((int64_t)(*record - horizon * 4) >> 2);

    if (ct_drain_is_past_horizon(drain, tick))
        return AT_HORIZON;

    const uint64_t time = ct_drain_ns(drain, tick);

    if (reader->lock_holder)
        ct_call_span_explain_wait(drain, reader, time);
    if (*record % 4 == CACTUS_TRACE_IS_SCOPE_END_)
        ct_span_end_scope(drain, reader, caller, time);
    else
        ct_span_end_by_hand(drain, reader, caller, time);
    reader->at = record + 1;
    return WAS_READ;
}

/* Only a begin or an end follows a caller word, so any other `record` is at reader->at. */
static enum read_result read_record(struct ct_drain *drain, struct ct_ring_reader *reader)
{
    const uint64_t *record = reader->at;
    const uint64_t caller = ct_take_caller(&record);

    if (ct_is_end(*record))
        return read_end(drain, reader, record, caller);

    unsigned code = *record % CACTUS_TRACE_KINDS_;
    const struct ct_record_type *type = &ct_record_types[code];
    uint64_t time = 0;

    if (type->traits & CT_RECORD_TICK) {
        if (ct_drain_is_past_horizon(drain, record[1]))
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
        return ct_extended_record_read(drain, reader) ? WAS_READ : AT_HORIZON;
    else if (code == CT_IS_GAP)
        reader->at = read_gap(drain, reader);
    else
        reader->at = reader->ring->data; /* CT_IS_WRAP */
    return WAS_READ;
}

bool ct_decode_until_marker(struct ct_drain *drain, struct ct_ring_reader *reader)
{
    enum read_result result = WAS_READ;

    while (result == WAS_READ) {
        if (reader->at == reader->head) {
            if (!ct_ring_reader_move_on(drain, reader))
                break;
            continue;
        }
        if (ct_commit_room(drain) == 0)
            ct_commit(drain, false);
        if (ct_record_may_be_plain(reader->at))
            reader->at = ct_plain_spans_pack(drain, reader, reader->at);
        if (reader->at != reader->head)
            result = read_record(drain, reader);
        ct_commit_consume(drain, reader);
    }
    return result == AT_MARKER;
}
