#include "formats/tracy/capture.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/alloc.h"
#include "stream/kinds.h"

#define MAIN_FRAMES_KEY 0
#define MAIN_FRAMES_NAME "Frame" /* the viewer joins a set of this name to the main one */
#define FRAMES_SHOWN 3           /* by a viewer that has just connected */
#define FIRST_FRAME_WAIT (500 * CT_MS)
#define OFF_TEXT "cactus_trace: tracing is off"
#define OFF_ZONE_TICKS 1000
#define STILL_OPEN_NAME "cactus_trace: still open"
#define SILENT_TICKS (500 * CT_MS)

void ct_tracy_capture_init(struct ct_tracy_capture *capture, const struct ct_tracy_options *options)
{
    memset(capture, 0, sizeof *capture);
    capture->zones.rows.many_processes = options->many_processes;
    capture->zones.keys.texts_left = options->text_limit ? options->text_limit : CT_TRACY_TEXTS_MAX;
    ct_tracy_flow_zones_init(&capture->flows, &capture->zones, &capture->scratch);
}

void ct_tracy_capture_free(struct ct_tracy_capture *capture)
{
    ct_tracy_tracks_free(capture->tracks, capture->track_count);
    ct_tracy_flow_zones_free(&capture->flows);
    ct_tracy_keys_free(&capture->zones.keys);
    ct_tracy_rows_free(&capture->zones.rows);
}

void ct_tracy_capture_begin(struct ct_tracy_capture *capture, uint64_t zero)
{
    char text[80];

    capture->begun = true;
    capture->zero = zero;
    snprintf(text, sizeof text, "Time zero is %" PRIu64 " ns of CLOCK_MONOTONIC", zero);
    ct_tracy_send_app_info(&capture->zones.wire, ct_strview(text));
}

static uint64_t tick_of(const struct ct_tracy_capture *capture, uint64_t time)
{
    return time > capture->zero ? time - capture->zero : 0;
}

static void show_as_message(struct ct_tracy_capture *capture, struct ct_tracy_track *track,
                            const struct ct_event *event)
{
    uint32_t fallback_site = event->site;

    if (CT_UNLIKELY(capture->zones.keys.texts_left == 0) && fallback_site == CT_NO_SITE &&
        ct_event_is(event, CT_GENERIC_INSTANT))
        fallback_site = ct_site_named(ct_kinds[event->kind].name);
    ct_tracy_show_message(&capture->zones, track, ct_tracy_level_of(event),
                          ct_tracy_event_text(&capture->scratch, event), fallback_site);
}

static void show_begin(struct ct_tracy_capture *capture, struct ct_tracy_track *track,
                       const struct ct_event *event)
{
    struct ct_tracy_zones *zones = &capture->zones;
    struct ct_strview name = {event->length ? event->value.text : "", event->length};
    uint64_t value = event->value.id;

    ct_tracy_begin_zone(zones, track, event->site, event->flags & CT_TEXT ? &name : NULL);
    if (event->flags & CT_ID)
        ct_tracy_add_line(zones, track, ct_tracy_hex_text(&capture->scratch, "id", value));
    if (event->flags & CT_BUDGET)
        ct_tracy_add_line(zones, track, ct_tracy_u64_text(&capture->scratch, "budget_ns", value));
    if (event->flags & CT_CUT)
        ct_tracy_add_line(zones, track, ct_strview("cut=begin"));
}

/* A plot or frame set is identified by its name and kind, within the scope of its process. */
static uint64_t series_id(const struct ct_event *event)
{
    return (uint64_t)ct_site(event->site)->name_site << 8 | event->kind;
}

static struct ct_tracy_series *find_series(const struct ct_tracy_capture *capture,
                                           const struct ct_tracy_track *track,
                                           const struct ct_event *event, uint32_t thread)
{
    return ct_hash_table_find(&capture->zones.keys.series, series_id(event), track->scope + thread);
}

/* Unless `thread` is 0, the series belongs to that thread and is named after it too. */
static struct ct_tracy_series *add_series(struct ct_tracy_capture *capture,
                                          const struct ct_tracy_track *track,
                                          const struct ct_event *event, uint32_t thread)
{
    const char *name = ct_site(event->site)->name;
    char *text = capture->scratch.text;
    int length = snprintf(text, sizeof capture->scratch.text, thread ? "%s%s (thread %u)" : "%s%s",
                          track->prefix, name, thread);

    if (event->kind == CT_FRAME && capture->has_main_frames && strcmp(text, MAIN_FRAMES_NAME) == 0)
        length = snprintf(text, sizeof capture->scratch.text, MAIN_FRAMES_NAME " (2)");
    return ct_tracy_keys_add_series(&capture->zones.keys, series_id(event), track->scope + thread,
                                    (struct ct_strview){text, (size_t)length});
}

static bool show_point(struct ct_tracy_capture *capture, const struct ct_tracy_track *track,
                       const struct ct_event *event, uint64_t tick)
{
    /* The viewer would drop the point and its time delta, and so shift all that follows. */
    if ((event->flags & CT_REAL) && !isfinite(event->value.real))
        return false;

    const struct ct_tracy_series *plot = find_series(capture, track, event, 0);

    if (!plot) {
        if (!(plot = add_series(capture, track, event, 0)))
            return false;
        ct_tracy_send_plot_config(&capture->zones.wire, plot->key);
    }
    ct_tracy_send_point(&capture->zones.wire, tick, plot->key, event);
    return true;
}

/*
 * The marks of a frame set must be in time order. So a second thread that uses the same name gets a
 * set of its own, unless the first has ended.
 */
static struct ct_tracy_series *frames_of(struct ct_tracy_capture *capture,
                                         const struct ct_tracy_track *track,
                                         const struct ct_event *event)
{
    struct ct_tracy_series *frames = find_series(capture, track, event, track->row->id);

    if (frames)
        return frames;
    if (!(frames = find_series(capture, track, event, 0)))
        return add_series(capture, track, event, 0);
    if (frames->owner == track->row || (!frames->owner->busy && frames->tick <= track->tick))
        return frames;
    return add_series(capture, track, event, track->row->id);
}

static bool show_frame(struct ct_tracy_capture *capture, const struct ct_tracy_track *track,
                       const struct ct_event *event)
{
    struct ct_tracy_series *frames = frames_of(capture, track, event);

    if (!frames)
        return false;
    frames->owner = track->row;
    frames->tick = track->tick;
    /* The first set is also sent as the main one, which the viewer's overview shows. */
    frames->is_main |= !capture->has_main_frames;
    capture->has_main_frames = true;
    if (!frames->is_main || *track->prefix ||
        strcmp(ct_site(event->site)->name, MAIN_FRAMES_NAME) != 0)
        ct_tracy_send_frame_mark(&capture->zones.wire, track->tick, frames->key);
    if (frames->is_main)
        ct_tracy_send_frame_mark(&capture->zones.wire, track->tick, MAIN_FRAMES_KEY);
    return true;
}

static void show_flow(struct ct_tracy_capture *capture, struct ct_tracy_track *track,
                      const struct ct_event *marker, uint64_t tick)
{
    ct_tracy_add_line(&capture->zones, track,
                      ct_tracy_hex_text(&capture->scratch, "flow", marker->value.id));
    show_as_message(capture, track, marker);
    ct_tracy_flow_zones_add(&capture->flows, marker, track->info.process.key, tick);
}

/* False if the caller must show the event as a message. */
static bool show_on_row(struct ct_tracy_capture *capture, struct ct_tracy_track *track,
                        const struct ct_event *event, uint64_t tick)
{
    const struct ct_overrun *overrun = event->value.payload;

    switch (event->kind) {
    case CT_BEGIN:
        show_begin(capture, track, event);
        return true;
    case CT_END:
        ct_tracy_end_zone(&capture->zones, track, event->flags & CT_CUT);
        return true;
    case CT_ARG:
        return ct_tracy_add_line(&capture->zones, track,
                                 ct_tracy_event_text(&capture->scratch, event));
    case CT_INSTANT:
        if (event->flags & CT_TEXT)
            return false;
        ct_tracy_show_name(&capture->zones, track, CT_INFO, event->site);
        return true;
    case CT_FRAME:
        return show_frame(capture, track, event);
    case CT_FLOW_BEGIN:
    case CT_FLOW_STEP:
    case CT_FLOW_END:
        show_flow(capture, track, event, tick);
        return true;
    case CT_OVERRUN:
        /* Only the innermost zone can be colored, and a span that is still open may be another. */
        if (track->depth && !(overrun->flags & CT_STILL_OPEN))
            ct_tracy_send_zone_color(&capture->zones.wire, CT_ERROR);
        return false;
    default:
        return false;
    }
}

static void count_lost(struct ct_tracy_capture *capture, const struct ct_event *event)
{
    if (event->kind == CT_DROPPED) {
        const struct ct_loss *loss = event->value.payload;

        capture->loss.spans += loss->spans;
        capture->loss.events += loss->events;
    } else if (event->kind == CT_BEGIN) {
        capture->loss.spans++;
    } else if (event->kind != CT_END && event->kind != CT_TRACK && event->kind != CT_TRACK_END) {
        capture->loss.events++;
    }
}

static void show(struct ct_tracy_capture *capture, const struct ct_event *event, uint64_t tick)
{
    if (!CT_RESERVE(capture->tracks, capture->track_count, event->track + 1)) {
        count_lost(capture, event);
        return;
    }

    struct ct_tracy_track *track = &capture->tracks[event->track];

    if ((event->kind == CT_END && track->depth == 0) ||
        (event->kind == CT_COUNTER && show_point(capture, track, event, tick)))
        return;
    if (event->kind == CT_TRACK)
        ct_tracy_declare_track(&capture->zones, track, event->value.payload, tick);
    else if (event->kind == CT_TRACK_END)
        ct_tracy_end_track(&capture->zones, track, tick);
    else if (!ct_tracy_select(&capture->zones, track, tick))
        count_lost(capture, event);
    else if (!show_on_row(capture, track, event, tick))
        show_as_message(capture, track, event);
}

/*
 * The fast path, for the most common events: begins and ends with no flags, on the track that is
 * already selected. Returns the first event that it did not handle.
 */
CT_INLINE const struct ct_event *show_run(struct ct_tracy_capture *capture, uint32_t number,
                                          const struct ct_event *event, const struct ct_event *last,
                                          bool short_edges)
{
    struct ct_tracy_track *track = &capture->tracks[number];
    struct ct_tracy_wire *wire = &capture->zones.wire;
    const struct ct_tracy_protocol protocol = wire->protocol;
    const uint8_t *uses = capture->zones.keys.uses;
    const size_t sites = capture->zones.keys.use_capacity;
    const struct ct_tracy_zone_text *text = CT_SPAN_TOP(track->texts);
    /* An end at this depth needs show(): its zone has text, or the track then changes rows. */
    const uint32_t stop_depth = text ? text->depth : track->renamed;
    const uint64_t time_limit = capture->zero + CT_TRACY_TICK_LIMIT;
    const char *full = ct_tracy_full_mark(wire);
    uint64_t time = capture->zero + track->tick;
    uint32_t depth = track->depth;
    char *out = wire->end;

    for (; event < last && out < full; event++) {
        const uint64_t next = event->time;
        const uint32_t site = event->site;

        if (event->track != number || event->flags || next < time || next >= time_limit)
            break;
        if (event->kind == CT_END && depth > stop_depth) {
            out = ct_tracy_put_edge(out, &protocol.constant[CT_TRACY_ZONE_END], next - time,
                                    short_edges);
            depth--;
        } else if (event->kind == CT_BEGIN && site < sites && (uses[site] & CT_TRACY_AS_LOCATION)) {
            out = ct_tracy_put_edge(out, &protocol.constant[CT_TRACY_ZONE_BEGIN], next - time,
                                    short_edges);
            out = CT_TRACY_PUT(out, uint64_t, ct_tracy_location_key(site));
            depth++;
        } else {
            break;
        }
        time = next;
    }
    wire->end = out;
    wire->tick = track->tick = time - capture->zero;
    capture->tick = CT_MAX(capture->tick, track->tick);
    track->depth = depth;
    return event;
}

/* Whether the wire's thread and time are this track's, as show_run() requires. */
static bool can_run(const struct ct_tracy_capture *capture, uint32_t number)
{
    const struct ct_tracy_wire *wire = &capture->zones.wire;

    if (number >= capture->track_count)
        return false;

    const struct ct_tracy_track *track = &capture->tracks[number];

    return track->depth && track->row->id == wire->thread && track->tick == wire->tick;
}

/*
 * The viewer starts on the last few main frames, and with none of ours that is the one tick of
 * start-up. If those frames are all empty, it shows the whole capture.
 */
static void show_whole_capture(struct ct_tracy_capture *capture)
{
    if (!capture->view_is_set && !capture->has_main_frames &&
        capture->tick <= CT_TRACY_SCROLL_TICKS)
        for (int i = 0; i < FRAMES_SHOWN; i++)
            ct_tracy_send_frame_mark(&capture->zones.wire, CT_TRACY_START_UP_END, MAIN_FRAMES_KEY);
    capture->view_is_set = true;
}

/*
 * The viewer draws an open zone only up to the begin of its last child. So each track that has been
 * silent since the connection gets an empty child at `tick`, before which no event is still to
 * come.
 */
static void extend_open_zones(struct ct_tracy_capture *capture, uint64_t tick)
{
    for (size_t i = 0; i < capture->track_count; i++) {
        struct ct_tracy_track *track = &capture->tracks[i];

        if (!track->depth || track->tick > capture->connected_at ||
            !ct_tracy_select(&capture->zones, track, tick))
            continue;
        ct_tracy_begin_zone(&capture->zones, track, ct_site_named(STILL_OPEN_NAME), NULL);
        ct_tracy_end_zone(&capture->zones, track, false);
        capture->tick = CT_MAX(capture->tick, tick);
        show_whole_capture(capture);
    }
    capture->connected_at = 0;
}

bool ct_tracy_capture_write(struct ct_tracy_capture *capture, const struct ct_event *events,
                            size_t count)
{
    const bool short_edges = ct_tracy_has_short_edges(&capture->zones.wire);
    const struct ct_event *last = events + count;

    for (const struct ct_event *next = events; next < last;) {
        const struct ct_event *event = next++;
        uint64_t tick = tick_of(capture, event->time);

        if (event->kind == CT_PROGRESS) {
            if (capture->connected_at && tick >= capture->connected_at + SILENT_TICKS)
                extend_open_zones(capture, CT_MIN(tick, CT_TRACY_TICK_LIMIT));
            continue;
        }
        if (tick >= CT_TRACY_TICK_LIMIT)
            return false;
        capture->tick = CT_MAX(capture->tick, tick);
        capture->has_crash |= event->kind == CT_CRASH;
        show(capture, event, tick);
        if (!can_run(capture, event->track))
            continue;
        next = short_edges ? show_run(capture, event->track, next, last, true)
                           : show_run(capture, event->track, next, last, false);
    }
    return true;
}

void ct_tracy_capture_set_view(struct ct_tracy_capture *capture)
{
    if (capture->tick >= FIRST_FRAME_WAIT)
        show_whole_capture(capture);
}

void ct_tracy_capture_note_connection(struct ct_tracy_capture *capture, uint64_t time)
{
    capture->connected_at = tick_of(capture, time);
}

void ct_tracy_capture_show_tracing_off(struct ct_tracy_capture *capture)
{
    struct ct_tracy_zones *zones = &capture->zones;

    if (!ct_tracy_select_library(zones, CT_TRACY_START_UP_END))
        return;
    ct_tracy_begin_zone(zones, &zones->library, ct_site_named(OFF_TEXT), NULL);
    ct_tracy_notice(zones, OFF_ZONE_TICKS, CT_INFO, OFF_TEXT);
    ct_tracy_end_zone(zones, &zones->library, false);
    show_whole_capture(capture);
}

void ct_tracy_capture_report_loss(struct ct_tracy_capture *capture)
{
    struct ct_event event = ct_event_with(CT_DROPPED, 0, 0, &capture->loss, sizeof capture->loss);

    if (!capture->loss.spans && !capture->loss.events)
        return;
    if (ct_tracy_select_library(&capture->zones, capture->tick))
        show_as_message(capture, &capture->zones.library, &event);
    capture->loss = (struct ct_loss){0};
}

static void cut_all(struct ct_tracy_capture *capture)
{
    for (size_t i = 0; i < capture->track_count; i++)
        ct_tracy_end_track(&capture->zones, &capture->tracks[i], capture->tick);
    ct_tracy_flow_zones_cut(&capture->flows, capture->tick);
    ct_tracy_capture_report_loss(capture);
    show_whole_capture(capture);
}

void ct_tracy_capture_pause(struct ct_tracy_capture *capture, uint64_t time)
{
    capture->tick = CT_MAX(capture->tick, CT_MIN(tick_of(capture, time), CT_TRACY_TICK_LIMIT));
    cut_all(capture);
    ct_tracy_notice(&capture->zones, capture->tick, CT_INFO, OFF_TEXT);
}

void ct_tracy_capture_finish(struct ct_tracy_capture *capture, const char *reason)
{
    struct ct_tracy_zones *zones = &capture->zones;

    cut_all(capture);
    if (reason)
        ct_tracy_notice(zones, capture->tick, CT_WARN, reason);

    /*
     * Before it disconnects, the viewer waits for the text of a message but not for the names of
     * frame sets. Replies are in order, so this last message makes it wait for those too.
     */
    if (ct_tracy_select_library(zones, capture->tick))
        ct_tracy_send_literal(&zones->wire, capture->tick + 1, CT_INFO, CT_TRACY_END_KEY);
    ct_tracy_send_bare(&zones->wire, CT_TRACY_TERMINATE);
}
