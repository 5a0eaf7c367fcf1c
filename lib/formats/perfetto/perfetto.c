#include "formats/perfetto/perfetto.h"

#include "formats/early_end.h"
#include "formats/perfetto/annotations.h"
#include "stream/flow_matcher.h"
#include "stream/kinds.h"

#define CHUNK (64 * CT_KIB)

/* The packets of one event take no more: the largest is an end with all its arguments. */
#define EVENT_MAX                                                                                  \
    (CT_SPAN_ARGUMENT_BYTES + (size_t)CT_UTF8_GROWTH * (CT_TEXT_MAX + CT_SITE_TEXT_MAX) + CT_KIB)

struct perfetto_track {
    struct ct_span_arguments arguments;
    struct ct_pf_sequence sequence;
};

struct perfetto {
    struct ct_sink sink;
    struct ct_file *file;
    struct perfetto_track *tracks;
    size_t track_count;
    struct ct_pf_sites sites;
    struct ct_pf_file shared;
    struct ct_flow_matcher flows;
    struct ct_flow_hop hop; /* that ends at the flow marker which is being written */
    struct ct_early_end early_end;
    char *end; /* of the packets so far */
    char packets[CHUNK + EVENT_MAX];
};

/* An event, with its track and site looked up. Each put_ function returns the new end of `out`. */
struct perfetto_item {
    struct perfetto *perfetto;
    struct ct_pf_sequence *sequence;
    struct ct_span_arguments *arguments;
    const struct ct_pf_site *site;
    const struct ct_event *event;
};

CT_INLINE char *put_site(char *out, const struct perfetto_item *item, const char *category)
{
    return ct_pf_put_source(ct_pf_put_name(out, item->site), item->site, category);
}

/* Like put_site(), but the event is named by its own text. */
CT_INLINE char *put_text_and_source(char *out, const struct perfetto_item *item,
                                    const char *category)
{
    out = ct_pb_text(out, CT_PF_EVENT_NAME, item->event->value.text, item->event->length);
    return ct_pf_put_source(out, item->site, category);
}

static char *put_site_or_text(char *out, const struct perfetto_item *item)
{
    return item->event->flags & CT_TEXT ? put_text_and_source(out, item, NULL)
                                        : put_site(out, item, NULL);
}

static char *put_begin(char *out, const struct perfetto_item *item)
{
    const struct ct_event *event = item->event;

    out = put_site_or_text(ct_pf_put_type(out, item->sequence, CT_PF_BEGIN), item);
    item->sequence->depth++;
    if (event->flags & CT_ID) {
        out = ct_pf_annotate_hex(out, "id", event->value.id);
        ct_pf_reserve_key(item->arguments, item->sequence->depth, "id");
    }
    if (event->flags & CT_BUDGET) {
        struct ct_event budget = {.value = event->value, .flags = CT_UNSIGNED};

        out = ct_pf_annotate_value(out, "budget_ns", &budget);
        ct_pf_reserve_key(item->arguments, item->sequence->depth, "budget_ns");
    }
    return event->flags & CT_CUT ? ct_pf_annotate_true(out, "cut") : out;
}

static char *put_end(char *out, const struct perfetto_item *item)
{
    uint32_t depth = item->sequence->depth--;

    if (ct_span_has_arguments(item->arguments, depth)) {
        struct ct_strview arguments = ct_span_arguments_take(item->arguments, depth);

        out = ct_put(out, arguments.text, arguments.length);
    }
    out = ct_pf_put_type(out, item->sequence, CT_PF_END);
    return item->event->flags & CT_CUT ? ct_pf_annotate_true(out, "cut") : out;
}

static char *put_counter(char *out, const struct perfetto_item *item)
{
    const struct ct_event *event = item->event;

    out = ct_pb_number(out, CT_PF_EVENT_TYPE, CT_PF_COUNTER);
    out = ct_pb_number(out, CT_PF_EVENT_TRACK, ct_pf_counter_uuid(item->sequence, item->site));
    if (event->flags & CT_REAL)
        return ct_pb_real(out, CT_PF_EVENT_REAL, event->value.real);
    if (event->flags & CT_UNSIGNED)
        return ct_pb_real(out, CT_PF_EVENT_REAL, (double)event->value.id);
    return ct_pb_number(out, CT_PF_EVENT_INTEGER, (uint64_t)event->value.integer);
}

static char *put_flow(char *out, const struct perfetto_item *item)
{
    const struct ct_event *event = item->event;
    const struct ct_flow_hop *hop = &item->perfetto->hop;

    out = ct_pf_annotate_string(put_site(out, item, "flow"), "flow", ct_flow_role(event));
    out = ct_pf_annotate_hex(out, "id", event->value.id);
    if (!hop->flow || hop->branch)
        return out;
    return ct_pb_fixed(out, event->kind == CT_FLOW_END ? CT_PF_EVENT_FLOW_END : CT_PF_EVENT_FLOW,
                       item->perfetto->shared.seed + hop->flow->serial);
}

static char *put_generic_instant(char *out, const struct ct_event *event)
{
    struct ct_field_value fields[CT_FIELDS_MAX];
    size_t count = ct_event_fields(event, fields);

    out = ct_pb_ascii(out, CT_PF_EVENT_NAME, ct_kinds[event->kind].name);
    out = ct_pb_ascii(out, CT_PF_EVENT_CATEGORY, "cactus_trace");
    for (size_t i = 0; i < count; i++)
        out = fields[i].is_true ? ct_pf_annotate_true(out, fields[i].name)
                                : ct_pf_annotate_value(out, fields[i].name, &fields[i].as_arg);
    return out;
}

static char *put_instant(char *out, const struct perfetto_item *item)
{
    const struct ct_event *event = item->event;

    out = ct_pf_put_type(out, item->sequence, CT_PF_INSTANT);
    if (ct_event_is(event, CT_GENERIC_INSTANT))
        return put_generic_instant(out, event);
    if (ct_event_is(event, CT_FLOW_MARKER))
        return put_flow(out, item);
    switch (event->kind) {
    case CT_LOG:
        out = put_text_and_source(out, item, "log");
        return ct_pf_annotate_string(out, "level", ct_level_name(event->flags));
    case CT_FRAME:
        return ct_pf_annotate_true(put_site(out, item, NULL), "frame");
    case CT_ARG: /* its span can take no more arguments */
        return ct_pf_annotate_value(put_site(out, item, NULL), "value", event);
    default:
        return put_site_or_text(out, item);
    }
}

/* One packet with one event. With `uses_site`, it also interns the site's strings if new. */
CT_INLINE char *put_packet(char *out, const struct perfetto_item *item, bool uses_site,
                           char *(*put_fields)(char *, const struct perfetto_item *))
{
    char *packet = ct_pb_open(out, CT_PF_TRACE_PACKET);

    out = ct_pf_put_timed_header(packet, item->sequence, item->event->time);
    if (uses_site && !ct_pf_was_sent(item->sequence, item->site, CT_PF_AS_EVENT))
        out = ct_pf_intern(out, item->sequence, item->site, item->event->site);

    char *fields = ct_pb_open(out, CT_PF_PACKET_EVENT);

    return ct_pb_close(packet, ct_pb_close(fields, put_fields(fields, item)));
}

CT_INLINE char *declare_once(char *out, const struct perfetto_item *item, enum ct_pf_use use)
{
    if (CT_LIKELY(ct_pf_was_sent(item->sequence, item->site, use)))
        return out;
    return ct_pf_declare_site(out, item->sequence, item->site, item->event->site, use);
}

/* A chain of arrows cannot fork, so each hop of a branch gets an arrow of its own. */
static char *put_flow_marker(char *out, const struct perfetto_item *item)
{
    struct perfetto *perfetto = item->perfetto;
    const struct ct_pf_sequence *sequence = item->sequence;
    const uint64_t track = sequence->uuid + sequence->depth / CT_PF_TRACK_DEPTH;
    const struct ct_flow_hop hop = perfetto->hop =
        ct_flow_matcher_match(&perfetto->flows, item->event, sequence->info.process.key, track);
    const uint64_t id = perfetto->shared.seed + hop.branch;

    out = put_packet(out, item, true, put_instant);
    if (!hop.branch)
        return out;
    out = ct_pf_put_arrow_end(out, sequence, 's', id, hop.from.place, hop.from.time);
    return ct_pf_put_arrow_end(out, sequence, 'f', id, track, sequence->time);
}

static char *put_on_track(char *out, const struct perfetto_item *item)
{
    const struct ct_event *event = item->event;

    if (event->kind == CT_COUNTER)
        return put_packet(declare_once(out, item, CT_PF_AS_COUNTER), item, false, put_counter);
    if (event->kind == CT_END)
        return item->sequence->depth ? put_packet(out, item, false, put_end) : out;
    if (event->kind == CT_ARG) {
        out = declare_once(out, item, CT_PF_AS_KEY);
        if (ct_pf_keep_argument(item->arguments, item->sequence->depth, item->site, event))
            return out;
    }
    if (item->sequence->depth >= CT_PF_TRACK_DEPTH)
        out = ct_pf_declare_overflow(out, item->sequence);
    if (ct_event_is(event, CT_FLOW_MARKER))
        return put_flow_marker(out, item);
    return put_packet(out, item, !ct_event_is(event, CT_GENERIC_INSTANT),
                      event->kind == CT_BEGIN ? put_begin : put_instant);
}

static void end_track(struct perfetto_track *track)
{
    track->sequence.live = false;
    ct_span_arguments_clear(&track->arguments);
}

/* The general case of put_event(). */
static CT_NOINLINE char *put_any(char *out, struct perfetto *perfetto, const struct ct_event *event)
{
    if (event->kind == CT_PROGRESS) {
        perfetto->early_end.progress = event->time;
        return out;
    }
    if (!CT_RESERVE(perfetto->tracks, perfetto->track_count, event->track + 1))
        return NULL;

    struct perfetto_track *track = &perfetto->tracks[event->track];

    if (event->kind == CT_TRACK)
        return ct_pf_declare_track(out, &perfetto->shared, &track->sequence, event);
    if (event->kind == CT_TRACK_END) {
        end_track(track);
        perfetto->shared.ended_tracks++;
        return out;
    }

    struct perfetto_item item = {perfetto, &track->sequence, &track->arguments,
                                 ct_pf_site(&perfetto->sites, event->site), event};

    return item.site ? put_on_track(out, &item) : NULL;
}

/*
 * A packet around an event that is already encoded. `size` is a constant, which makes the copy
 * fast; only the first `length` bytes count.
 */
CT_INLINE char *put_plain(char *out, struct ct_pf_sequence *sequence, uint64_t time,
                          const char *event, size_t size, size_t length)
{
    char *packet = ct_pb_open(out, CT_PF_TRACE_PACKET);

    out = ct_pf_put_timed_header(packet, sequence, time);
    memcpy(out, event, size);
    packet[-1] = (char)(out + length - packet);
    return out + length;
}

/* Has a fast path for begins and ends with no flags or arguments. NULL if memory is short. */
CT_INLINE char *put_event(char *out, struct perfetto *perfetto, const struct ct_event *event)
{
    static const char end[] = {CT_PF_PACKET_EVENT << 3 | CT_PB_SIZED, 2,
                               CT_PF_EVENT_TYPE << 3 | CT_PB_VARINT, CT_PF_END};

    if ((event->kind != CT_BEGIN && event->kind != CT_END) || event->flags)
        return put_any(out, perfetto, event);

    struct perfetto_track *track = &perfetto->tracks[event->track];
    struct ct_pf_sequence *sequence = &track->sequence;
    uint32_t depth = sequence->depth;

    if (event->kind == CT_END) {
        if (depth == 0 || depth > CT_PF_TRACK_DEPTH ||
            ct_span_has_arguments(&track->arguments, depth))
            return put_any(out, perfetto, event);
        sequence->depth--;
        return put_plain(out, sequence, event->time, end, sizeof end, sizeof end);
    }

    const struct ct_pf_site *site = ct_pf_site(&perfetto->sites, event->site);

    if (!site || depth >= CT_PF_TRACK_DEPTH || !ct_pf_was_sent(sequence, site, CT_PF_AS_EVENT))
        return put_any(out, perfetto, event);
    sequence->depth++;
    return put_plain(out, sequence, event->time, site->begin, sizeof site->begin,
                     site->begin_length);
}

static struct perfetto *perfetto_of(struct ct_sink *sink)
{
    return CT_CONTAINER(sink, struct perfetto, sink);
}

/* A partly written packet is removed, since its length would take in any file appended later. */
static int perfetto_flush(struct ct_sink *sink, struct ct_error *error)
{
    struct perfetto *perfetto = perfetto_of(sink);
    const size_t length = (size_t)(perfetto->end - perfetto->packets);

    perfetto->end = perfetto->packets;
    return ct_early_end_write(&perfetto->early_end, perfetto->file, perfetto->packets, length,
                              ct_pb_whole_packets, error);
}

static int perfetto_write(struct ct_sink *sink, const struct ct_event *events, size_t count,
                          struct ct_error *error)
{
    struct perfetto *perfetto = perfetto_of(sink);
    const struct ct_event *last = events + count;
    const char *full = perfetto->packets + CHUNK;
    int code = 0;

    while (code == 0 && events < last) {
        char *out = perfetto->end;

        while (events < last && out && out < full)
            out = put_event(out, perfetto, events++);
        if (!out)
            return CT_FAIL_MEMORY(error);
        perfetto->end = out;
        if (out >= full)
            code = perfetto_flush(sink, error);
    }
    return code;
}

static void end_all_tracks(struct perfetto *perfetto)
{
    for (size_t i = 0; i < perfetto->track_count; i++)
        end_track(&perfetto->tracks[i]);
}

static int perfetto_start(struct ct_sink *sink, const struct ct_window *window,
                          struct ct_error *error)
{
    struct perfetto *perfetto = perfetto_of(sink);
    int code = ct_file_open(perfetto->file, error);

    if (code)
        return code;
    end_all_tracks(perfetto);
    ct_early_end_start(&perfetto->early_end, window);
    ct_pf_sites_clear(&perfetto->sites);
    ct_flow_matcher_clear(&perfetto->flows);
    perfetto->flows.ended_limit = ct_ended_flows_in_sinks;
    /* Pieces may share their start time, so the number goes into their ids too. */
    perfetto->end = ct_pf_file_start(perfetto->packets, &perfetto->shared, window,
                                     CT_MAX(perfetto->file->piece, 1) - 1);
    return perfetto_flush(sink, error);
}

static void end_with_gap(struct perfetto *perfetto)
{
    struct ct_gap_events gap;

    end_all_tracks(perfetto);
    perfetto->shared.last_process = 0; /* its declaration may have been cut off */
    if (ct_early_end_events(&perfetto->early_end, &gap) &&
        perfetto_write(&perfetto->sink, gap.events, CT_COUNT(gap.events), CT_IGNORE_ERROR) == 0)
        perfetto_flush(&perfetto->sink, CT_IGNORE_ERROR);
}

static int perfetto_stop(struct ct_sink *sink, uint64_t time, struct ct_error *error)
{
    struct perfetto *perfetto = perfetto_of(sink);
    struct ct_file *file = perfetto->file;

    (void)time;
    if (file->fd < 0)
        return 0;

    const int code = perfetto_flush(sink, error);

    ct_flow_matcher_report_lost(&perfetto->flows, file->path);
    if (file->is_cut_short)
        end_with_gap(perfetto);
    return ct_file_close(file, code, error);
}

static void perfetto_close(struct ct_sink *sink)
{
    struct perfetto *perfetto = perfetto_of(sink);

    for (size_t i = 0; i < perfetto->track_count; i++) {
        ct_span_arguments_free(&perfetto->tracks[i].arguments);
        ct_free(perfetto->tracks[i].sequence.sent);
    }
    ct_free(perfetto->tracks);
    ct_free(perfetto->sites.by_number);
    ct_hash_table_free(&perfetto->sites.categories);
    ct_flow_matcher_free(&perfetto->flows);
    ct_free(perfetto);
}

struct ct_sink *ct_perfetto_sink(struct ct_file *file)
{
    static const struct ct_sink_calls calls = {
        .start = perfetto_start,
        .write = perfetto_write,
        .flush = perfetto_flush,
        .stop = perfetto_stop,
        .close = perfetto_close,
    };
    struct perfetto *perfetto = ct_alloc(sizeof *perfetto);

    if (!perfetto)
        return NULL;
    perfetto->sink.calls = &calls;
    perfetto->file = file;
    perfetto->end = perfetto->packets;
    return &perfetto->sink;
}
