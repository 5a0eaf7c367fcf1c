#include "formats/lttng/lttng.h"

#include "base/alloc.h"
#include "base/text.h"
#include "base/time.h"
#include "formats/lttng/loader.h"
#include "formats/value_text.h"
#include "stream/site.h"
#include "stream/stream_state.h"

/*
 * Thread names are repeated, because the library cannot tell when a second session starts, or when
 * a session overwrites the names in its buffer.
 */
#define NAMES_PERIOD CT_SECOND
/* The first repeat is early: a new session enables tracepoints shortly before it records them. */
#define NAMES_FIRST_REPEAT (100 * CT_MS)

#define RUN_MAX 64 /* begins and ends in one call to the plugin */

struct lttng {
    struct ct_sink sink;
    const struct ct_lttng_plugin *plugin;
    struct ct_stream_state state;
    bool *valid_names; /* by site: its name is known to be valid UTF-8 */
    size_t site_count;
    bool names_wanted; /* a session recorded thread_name at the last check */
    uint64_t names_due;
    /* The strings of the event that is being fired. */
    char name[CT_UTF8_GROWTH * CT_TEXT_MAX + 1];
    char text[CT_UTF8_GROWTH * CT_TEXT_MAX + 1];
    char file[CT_UTF8_GROWTH * CT_SITE_TEXT_MAX + 1];
    char function[CT_UTF8_GROWTH * CT_SITE_TEXT_MAX + 1];
    char raw_arguments[CT_FIELDS_TEXT_MAX];
    char arguments[CT_UTF8_GROWTH * CT_FIELDS_TEXT_MAX + 1];
};

static struct lttng *lttng_of(struct ct_sink *sink)
{
    return CT_CONTAINER(sink, struct lttng, sink);
}

static const char *to_utf8(char *string, const char *text, size_t length)
{
    ct_put_utf8_string(string, text, length);
    return string;
}

static const char *string_to_utf8(char *string, const char *text)
{
    return to_utf8(string, text, strlen(text));
}

static const char *check_site_name(struct lttng *lttng, uint32_t site)
{
    const char *name = ct_site(site)->name;

    if (strcmp(string_to_utf8(lttng->name, name), name) == 0 &&
        CT_RESERVE(lttng->valid_names, lttng->site_count, site + 1))
        lttng->valid_names[site] = true;
    return lttng->name;
}

CT_INLINE bool has_valid_name(const struct lttng *lttng, uint32_t site)
{
    return site < lttng->site_count && lttng->valid_names[site];
}

static const char *site_name(struct lttng *lttng, uint32_t site)
{
    return has_valid_name(lttng, site) ? ct_site(site)->name : check_site_name(lttng, site);
}

/* Of a begin or an instant. */
static const char *name_of(struct lttng *lttng, const struct ct_event *event)
{
    if (event->flags & CT_TEXT)
        return to_utf8(lttng->name, event->value.text, event->length);
    return site_name(lttng, event->site);
}

static void fire_thread_name(struct lttng *lttng, const struct ct_track *info, uint64_t time)
{
    struct ct_event event = ct_event_at(CT_TRACK, 0, time);

    lttng->plugin->fire(&(struct ct_lttng_event){
        .event = &event,
        .track_kind = info->kind,
        .tid = info->tid,
        .name = string_to_utf8(lttng->name, info->name),
    });
}

/* Fires thread_name for every track when due, for sessions that started after the threads did. */
static void repeat_names(struct lttng *lttng)
{
    bool wanted_before = lttng->names_wanted;

    lttng->names_wanted = lttng->plugin->wants_names();
    if (!lttng->names_wanted)
        return;

    uint64_t now = ct_now();

    if (wanted_before && now < lttng->names_due)
        return;
    lttng->names_due = now + (wanted_before ? NAMES_PERIOD : NAMES_FIRST_REPEAT);
    for (uint32_t number = 0; number < lttng->state.count; number++) {
        const struct ct_track_state *track = ct_track_state(&lttng->state, number);

        if (track)
            fire_thread_name(lttng, &track->info, track->time);
    }
}

static const char *arguments_of(struct lttng *lttng, const struct ct_event *event)
{
    struct ct_field_value fields[CT_FIELDS_MAX];
    char *end = ct_put_event_fields(lttng->raw_arguments, fields, ct_event_fields(event, fields));

    return to_utf8(lttng->arguments, lttng->raw_arguments, (size_t)(end - lttng->raw_arguments));
}

/* For every kind of event but begins and ends. */
static void add_strings(struct lttng *lttng, struct ct_lttng_event *out)
{
    const struct ct_event *event = out->event;
    const struct ct_site *site = ct_site(event->site);

    out->name = event->kind == CT_INSTANT ? name_of(lttng, event) : site_name(lttng, event->site);
    if (event->kind == CT_LOG || event->kind == CT_SNAPSHOT || event->kind == CT_ARG)
        out->text = to_utf8(lttng->text, event->value.text, event->length);
    if (event->kind == CT_LOG) {
        out->file = string_to_utf8(lttng->file, site->file);
        out->function = string_to_utf8(lttng->function, site->function);
        out->line = site->line;
    }
    if (ct_event_is(event, CT_GENERIC_INSTANT)) {
        out->kind_name = ct_kinds[event->kind].name;
        out->arguments = arguments_of(lttng, event);
    }
}

/* Call it before the event is applied to `state`, so that an end still finds its begin there. */
static void fire(struct lttng *lttng, const struct ct_event *event)
{
    const struct ct_track_state *track = ct_track_state(&lttng->state, event->track);
    const struct ct_track_state *thread = ct_track_state(&lttng->state, event->thread);

    if (!track || (event->kind == CT_END && track->depth == 0))
        return;

    struct ct_lttng_event out = {
        .event = event,
        .track_kind = track->info.kind,
        .tid = (thread ? thread : track)->info.tid,
        .lane = track->info.kind == CT_THREAD_TRACK ? 0 : track->info.tid,
    };

    if (event->kind == CT_BEGIN || event->kind == CT_END) {
        const struct ct_event *begin =
            event->kind == CT_END ? &track->open[track->depth - 1] : event;

        out.name = name_of(lttng, begin);
        out.span_flags = begin->flags;
        out.span_value = begin->value.id;
    } else {
        add_strings(lttng, &out);
    }
    lttng->plugin->fire(&out);
}

/* ct_stream_state_apply(), inlined for a begin or end with no flags. False for any other event. */
CT_INLINE bool apply_plain(struct ct_track_state *track, const struct ct_event *event)
{
    if (event->flags)
        return false;
    if (event->kind == CT_BEGIN && track->depth < track->capacity)
        track->open[track->depth++] = *event;
    else if (event->kind == CT_END && track->depth && !track->open[track->depth - 1].flags)
        track->depth--;
    else
        return false;
    track->time = event->time;
    return true;
}

/* Fires the leading events that are plain begins and ends of one thread. Returns how many. */
static size_t fire_run(struct lttng *lttng, const struct ct_event *events, size_t count)
{
    struct ct_track_state *track = ct_track_state(&lttng->state, events->track);
    struct ct_lttng_span spans[RUN_MAX];
    size_t taken = 0;

    if (!track || track->info.kind != CT_THREAD_TRACK)
        return 0;
    for (; taken < CT_MIN(count, RUN_MAX); taken++) {
        const struct ct_event *event = &events[taken];

        if (event->track != events->track || !has_valid_name(lttng, event->site) ||
            !apply_plain(track, event))
            break;
        spans[taken] = (struct ct_lttng_span){event->time, ct_site(event->site)->name,
                                              track->info.tid, event->kind == CT_END};
    }
    if (taken)
        lttng->plugin->fire_plain_spans(spans, taken);
    return taken;
}

static int lttng_write(struct ct_sink *sink, const struct ct_event *events, size_t count,
                       struct ct_error *error)
{
    struct lttng *lttng = lttng_of(sink);

    repeat_names(lttng);
    for (size_t done = 0; done < count;) {
        const struct ct_event *event = &events[done];
        size_t run = fire_run(lttng, event, count - done);

        done += run ? run : 1;
        if (run || event->kind == CT_PROGRESS)
            continue;
        if (event->kind == CT_TRACK)
            fire_thread_name(lttng, event->value.payload, event->time);
        else if (event->kind != CT_TRACK_END)
            fire(lttng, event);
        if (!ct_stream_state_apply(&lttng->state, event))
            return CT_FAIL_MEMORY(error);
    }
    return 0;
}

static int lttng_start(struct ct_sink *sink, const struct ct_window *window, struct ct_error *error)
{
    struct lttng *lttng = lttng_of(sink);

    (void)window, (void)error;
    ct_stream_state_clear(&lttng->state);
    lttng->names_wanted = lttng->plugin->wants_names();
    lttng->names_due = ct_now() + NAMES_PERIOD;
    return 0;
}

static int lttng_flush(struct ct_sink *sink, struct ct_error *error)
{
    (void)error;
    repeat_names(lttng_of(sink));
    return 0;
}

static int lttng_stop(struct ct_sink *sink, uint64_t time, struct ct_error *error)
{
    (void)time;
    return lttng_flush(sink, error);
}

static void lttng_close(struct ct_sink *sink)
{
    struct lttng *lttng = lttng_of(sink);

    ct_stream_state_free(&lttng->state);
    ct_free(lttng->valid_names);
    ct_free(lttng);
}

int ct_lttng_sink(struct ct_sink **sink, struct ct_error *error)
{
    static const struct ct_sink_calls calls = {
        .start = lttng_start,
        .write = lttng_write,
        .flush = lttng_flush,
        .stop = lttng_stop,
        .close = lttng_close,
    };
    const struct ct_lttng_plugin *plugin = NULL;
    int code = ct_lttng_load(&plugin, error);

    if (code)
        return code;

    struct lttng *lttng = ct_alloc(sizeof *lttng);

    if (!lttng)
        return CT_FAIL_MEMORY(error);
    lttng->sink.calls = &calls;
    lttng->plugin = plugin;
    *sink = &lttng->sink;
    return 0;
}
