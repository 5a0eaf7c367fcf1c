/*
 * Each put_ function writes JSON at `out` and returns the new end.
 *
 * Spans are written as "X" events, which take half the bytes of "B" and "E", and are the only form
 * that Chrome's DevTools nests correctly across threads.
 */
#include "formats/chrome/chrome.h"

#include <stdio.h>

#include "formats/chrome/json_array.h"
#include "formats/chrome/track.h"
#include "stream/flow_matcher.h"
#include "stream/kinds.h"
#include "stream/site.h"

#define OPEN(out, phase) CT_PUT_LITERAL(out, CT_JSON_NEXT "{\"ph\":\"" phase "\",")
#define PROCESSES_MAX 4096 /* in `named_processes`; then it is emptied, and names are repeated */

struct chrome {
    struct ct_sink sink;
    struct ct_chrome_track *tracks;
    size_t track_count;
    struct ct_chrome_sites sites;
    struct ct_flow_matcher flows;
    struct ct_hash_table named_processes; /* those whose process_name is in the file */
    uint64_t first_flow_id;
    struct ct_json_time_cache times;
    struct ct_json_array array;
};

/* An event, with its track and site looked up. */
struct chrome_item {
    struct chrome *chrome;
    struct ct_chrome_track *track;
    const struct ct_chrome_site *site;
    const struct ct_event *event;
};

static struct chrome *chrome_of(struct ct_sink *sink)
{
    return CT_CONTAINER(sink, struct chrome, sink);
}

/* Closes "args", and adds "pid", "tid" and "ts". */
CT_INLINE char *put_ids_and_time(char *out, const struct chrome_item *item, uint64_t time)
{
    out = ct_json_copy(out, item->track->ids, item->track->ids_length);
    return ct_json_put_time(out, &item->chrome->times, time);
}

static char *close_event(char *out, const struct chrome_item *item)
{
    return CT_PUT_LITERAL(put_ids_and_time(out, item, item->event->time), "}");
}

static char *put_site_from(char *out, const struct ct_chrome_site *site, uint32_t offset)
{
    return ct_json_copy(out, site->text + offset, site->length - offset);
}

/* The name, the category, and the opening of "args" with the source location. */
static char *put_span_head(char *out, const struct chrome_item *item,
                           const struct ct_chrome_span *span)
{
    const struct ct_buffer *names = &item->track->names;

    if (!(span->flags & CT_TEXT))
        return put_site_from(out, item->site, 0);
    out = ct_put(CT_PUT_LITERAL(out, "\"name\":"), names->data + names->length - span->name_length,
                 span->name_length);
    return put_site_from(out, item->site, item->site->name_end);
}

/* The head, and then everything else that goes into the innermost span's "args". */
static char *put_span_details(char *out, const struct chrome_item *item,
                              const struct ct_chrome_span *span)
{
    struct ct_chrome_track *track = item->track;

    out = put_span_head(out, item, span);
    if (span->flags & CT_ID)
        out = ct_json_add_hex(out, "id", span->value);
    if (span->flags & CT_BUDGET)
        out = ct_json_add_u64(out, "budget_ns", span->value);
    if ((span->flags | item->event->flags) & CT_CUT)
        out = CT_PUT_LITERAL(ct_json_put_key(out, "cut"), "true");
    if (ct_span_has_arguments(&track->arguments, track->depth)) {
        struct ct_strview arguments = ct_span_arguments_take(&track->arguments, track->depth);
        size_t comma = out[-1] == '{'; /* the first member goes without its comma */

        out = ct_put(out, arguments.text + comma, arguments.length - comma);
    }
    return out;
}

/* For an async range. Its lane serves as the id, so that viewers need only one row per lane. */
static char *put_lane(char *out, const struct chrome_item *item, uint64_t time)
{
    out = CT_PUT_LITERAL(put_ids_and_time(out, item, time), ",\"id2\":{");
    return CT_PUT_LITERAL(ct_json_add_hex(out, "local", (uint64_t)item->track->tid), "}");
}

/* A "cut" outside "args" says which end was cut, which cactus-trace needs to join files. */
CT_INLINE char *close_span(char *out, const struct chrome_item *item,
                           const struct ct_chrome_span *span)
{
    if (CT_UNLIKELY(span->flags & CT_CUT))
        out = ct_json_add_string(out, "cut", item->event->flags & CT_CUT ? "both" : "begin");
    return CT_PUT_LITERAL(out, "}");
}

/* The duration, and what `cactus-trace` needs to get the true times back; see double_times.h. */
static CT_NOINLINE char *put_moved_duration(char *out, const struct chrome_item *item,
                                            const struct ct_chrome_span *span)
{
    const uint64_t end = CT_MAX(item->event->time, span->start - span->moved);
    const uint64_t moved_end = ct_chrome_track_move_end(item->track, end);

    out = ct_json_put_duration(out, &item->chrome->times, moved_end - span->start);
    if (span->moved)
        out = ct_json_add_u64(out, "begin_moved_ns", span->moved);
    return moved_end > end ? ct_json_add_u64(out, "end_moved_ns", moved_end - end) : out;
}

/* Writes the innermost span, and removes its name and arguments from the track. */
CT_INLINE char *put_span(char *out, const struct chrome_item *item)
{
    struct ct_chrome_track *track = item->track;
    const struct ct_chrome_span *span = &track->open[track->depth - 1];
    uint64_t end = CT_MAX(item->event->time, span->start);

    if (CT_UNLIKELY(track->is_range_lane)) {
        out = put_lane(put_span_details(OPEN(out, "b"), item, span), item, span->start);
        out = put_span_head(OPEN(close_span(out, item, span), "e"), item, span);
        track->names.length -= span->name_length;
        return CT_PUT_LITERAL(put_lane(out, item, end), "}");
    }
    out = OPEN(out, "X");
    if (CT_UNLIKELY((span->flags | item->event->flags) ||
                    ct_span_has_arguments(&track->arguments, track->depth))) {
        out = put_span_details(out, item, span);
        track->names.length -= span->name_length;
    } else {
        out = ct_json_copy(out, item->site->text, item->site->length);
    }
    out = CT_PUT_LITERAL(put_ids_and_time(out, item, span->start), ",\"dur\":");
    if (CT_UNLIKELY(end >= CT_DOUBLES_EXACT_UNTIL))
        out = put_moved_duration(out, item, span);
    else
        out = ct_json_put_duration(out, &item->chrome->times, end - span->start);
    return close_span(out, item, span);
}

static char *put_counter(char *out, const struct chrome_item *item)
{
    out = ct_json_copy(OPEN(out, "C"), item->site->text, item->site->category_end);
    out = ct_json_put_value(CT_PUT_LITERAL(out, ",\"args\":{\"value\":"), item->event);
    return close_event(out, item);
}

static char *open_instant(char *out)
{
    return CT_PUT_LITERAL(OPEN(out, "i"), "\"s\":\"t\",");
}

static char *open_named_instant(char *out, const char *name, size_t length)
{
    return ct_json_put_string(CT_PUT_LITERAL(open_instant(out), "\"name\":"), name, length);
}

/* `phase` is "s", "t" or "f". Leaves "args" open. */
static char *open_arrow(char *out, char phase, uint64_t id)
{
    out = CT_PUT_LITERAL(out, CT_JSON_NEXT "{\"ph\":\"");
    *out++ = phase;
    out = phase == 'f' ? CT_PUT_LITERAL(out, "\",\"bp\":\"e\",") : CT_PUT_LITERAL(out, "\",");
    out = ct_json_add_hex(CT_PUT_LITERAL(out, "\"name\":\"flow\",\"cat\":\"flow\""), "id", id);
    return CT_PUT_LITERAL(out, ",\"args\":{");
}

/* A chain of arrows cannot fork, so each hop of a branch is a chain of its own. */
static char *put_branch(char *out, const struct chrome_item *item, struct ct_flow_hop hop)
{
    const uint64_t id = item->chrome->first_flow_id - hop.branch;

    out = CT_PUT_LITERAL(open_arrow(out, 's', id), "}");
    out = ct_put_i64(ct_json_put_key(out, "pid"), (int32_t)(hop.from.place >> 32));
    out = ct_put_i64(ct_json_put_key(out, "tid"), (int32_t)hop.from.place);
    out = ct_json_put_time(ct_json_put_key(out, "ts"), &item->chrome->times, hop.from.time);
    return close_event(open_arrow(CT_PUT_LITERAL(out, "}"), 'f', id), item);
}

/*
 * A flow marker is an instant, followed by an "s", "t" or "f" event that draws the arrow. Viewers
 * need those to agree in name and category, and to have the category of the instants they join.
 */
static char *put_flow(char *out, const struct chrome_item *item)
{
    const struct ct_event *event = item->event;
    const uint64_t ids = (uint64_t)(uint32_t)item->track->pid << 32 | (uint32_t)item->track->tid;
    const struct ct_flow_hop hop =
        ct_flow_matcher_match(&item->chrome->flows, event, item->track->process, ids);

    out = ct_json_copy(open_instant(out), item->site->text, item->site->name_end);
    out = put_site_from(CT_PUT_LITERAL(out, ",\"cat\":\"flow\""), item->site,
                        item->site->category_end);
    out = ct_json_add_string(out, "flow", ct_flow_role(event));
    out = close_event(ct_json_add_hex(out, "id", event->value.id), item);
    if (!hop.flow)
        return out;
    if (hop.branch)
        return put_branch(out, item, hop);
    out = open_arrow(out, "stf"[event->kind - CT_FLOW_BEGIN],
                     item -> chrome -> first_flow_id + hop.flow->serial);
    return close_event(out, item);
}

static char *put_generic_instant(char *out, const struct ct_event *event)
{
    const char *name = ct_kinds[event->kind].name;
    struct ct_field_value fields[CT_FIELDS_MAX];
    size_t count = ct_event_fields(event, fields);

    out = open_named_instant(out, name, strlen(name));
    out = CT_PUT_LITERAL(out, ",\"cat\":\"cactus_trace\",\"args\":{");
    for (size_t i = 0; i < count; i++) {
        out = ct_json_put_key(out, fields[i].name);
        out = fields[i].is_true ? CT_PUT_LITERAL(out, "true")
                                : ct_json_put_value(out, &fields[i].as_arg);
    }
    return out;
}

/* Any event that is shown as a single instant. "args" is left open. */
static char *put_instant(char *out, const struct chrome_item *item)
{
    const struct ct_event *event = item->event;

    if (ct_event_is(event, CT_GENERIC_INSTANT))
        return put_generic_instant(out, event);
    switch (event->kind) {
    case CT_LOG:
        out = open_named_instant(out, event->value.text, event->length);
        out = CT_PUT_LITERAL(out, ",\"cat\":\"log\"");
        out = put_site_from(out, item->site, item->site->category_end);
        return ct_json_add_string(out, "level", ct_level_name(event->flags));
    case CT_FRAME:
        out = put_site_from(open_instant(out), item->site, 0);
        return CT_PUT_LITERAL(ct_json_put_key(out, "frame"), "true");
    case CT_ARG: /* its span can take no more arguments */
        out = ct_json_put_key(put_site_from(open_instant(out), item->site, 0), "value");
        return ct_json_put_value(out, event);
    default:
        if (!(event->flags & CT_TEXT))
            return put_site_from(open_instant(out), item->site, 0);
        out = open_named_instant(out, event->value.text, event->length);
        return put_site_from(out, item->site, item->site->name_end);
    }
}

static char *put_metadata(char *out, const char *what, int32_t pid, int32_t tid, const char *name)
{
    out = ct_json_add_string(CT_PUT_LITERAL(out, "{\"ph\":\"M\""), "name", what);
    out = ct_put_i64(ct_json_put_key(out, "pid"), pid);
    out = ct_put_i64(ct_json_put_key(out, "tid"), tid);
    return ct_json_add_string(CT_PUT_LITERAL(out, ",\"args\":{"), "name", name);
}

/* A string, since readers that hold numbers as doubles would round it. */
static char *add_quoted_number(char *out, const char *key, int64_t value)
{
    out = CT_PUT_LITERAL(ct_json_put_key(out, key), "\"");
    return CT_PUT_LITERAL(ct_put_i64(out, value), "\"");
}

/* Viewers use only the name; the rest is for `cactus-trace merge`. Two objects are left open. */
static char *put_process(char *out, struct chrome *chrome, const struct ct_process *process)
{
    char boot_id[2 * sizeof process->boot_id + 1];

    for (size_t i = 0; i < sizeof process->boot_id; i++)
        snprintf(boot_id + 2 * i, 3, "%02x", process->boot_id[i]);
    if (chrome->named_processes.count == PROCESSES_MAX)
        ct_hash_table_clear(&chrome->named_processes);
    ct_hash_table_add(&chrome->named_processes, process->key, 0, 0);
    out = put_metadata(out, "process_name", process->pid, process->pid, process->name);
    out = ct_json_add_string(ct_json_add_hex(out, "key", process->key), "host", process->host);
    out = ct_json_add_string(out, "boot_id", boot_id);
    return add_quoted_number(out, "wall_offset_ns", process->wall_offset);
}

static char *put_track(char *out, struct chrome *chrome, const struct ct_event *event)
{
    const struct ct_track *info = event->value.payload;

    if (!CT_RESERVE(chrome->tracks, chrome->track_count, event->track + 1))
        return NULL;
    ct_chrome_track_declare(&chrome->tracks[event->track], info);
    if (!ct_hash_table_find(&chrome->named_processes, info->process.key, 0)) {
        out = put_process(CT_PUT_LITERAL(out, CT_JSON_NEXT), chrome, &info->process);
        out = CT_PUT_LITERAL(out, "}}");
    }
    if (info->kind == CT_RANGE_LANE || !*info->name)
        return out;
    out = CT_PUT_LITERAL(out, CT_JSON_NEXT);
    out = put_metadata(out, "thread_name", info->process.pid, info->tid, info->name);
    if (info->kind != CT_THREAD_TRACK)
        out = ct_json_add_string(out, "lane", info->kind == CT_FIBER_LANE ? "fiber" : "sched");
    return CT_PUT_LITERAL(out, "}}");
}

static CT_NOINLINE char *put_other_kind(char *out, struct chrome *chrome,
                                        const struct ct_event *event)
{
    if (event->kind == CT_TRACK)
        return put_track(out, chrome, event);
    if (event->kind == CT_PROGRESS) {
        chrome->array.early_end.progress = event->time;
        return out;
    }

    struct chrome_item item = {chrome, &chrome->tracks[event->track],
                               ct_chrome_site(&chrome->sites, event->site), event};

    if (!item.site)
        return NULL;
    if (event->kind == CT_COUNTER)
        return put_counter(out, &item);
    if (event->kind == CT_ARG && ct_chrome_track_keep_argument(item.track, event))
        return out;
    if (ct_event_is(event, CT_FLOW_MARKER))
        return put_flow(out, &item);
    if (event->kind != CT_TRACK_END)
        return close_event(put_instant(out, &item), &item);
    ct_chrome_track_clear(item.track);
    return out;
}

/* The new end of the text, or NULL if memory is short. */
CT_INLINE char *put_event(char *out, struct chrome *chrome, const struct ct_event *event)
{
    if (event->kind == CT_BEGIN)
        return ct_chrome_track_push(&chrome->tracks[event->track], event) ? out : NULL;
    if (event->kind != CT_END)
        return put_other_kind(out, chrome, event);

    struct chrome_item item = {chrome, &chrome->tracks[event->track],
                               ct_chrome_site(&chrome->sites, event->site), event};

    if (!item.site)
        return NULL;
    if (item.track->depth) {
        out = put_span(out, &item);
        item.track->depth--;
    }
    return out;
}

static int chrome_write(struct ct_sink *sink, const struct ct_event *events, size_t count,
                        struct ct_error *error)
{
    struct chrome *chrome = chrome_of(sink);
    int code = 0;

    for (size_t i = 0; i < count && code == 0; i++) {
        char *end = put_event(chrome->array.end, chrome, &events[i]);

        code = end ? ct_json_array_advance(&chrome->array, end, error) : CT_FAIL_MEMORY(error);
    }
    return code;
}

static int chrome_start(struct ct_sink *sink, const struct ct_window *window,
                        struct ct_error *error)
{
    struct chrome *chrome = chrome_of(sink);
    int code = ct_json_array_open(&chrome->array, window, error);

    if (code)
        return code;
    for (size_t i = 0; i < chrome->track_count; i++)
        ct_chrome_track_clear(&chrome->tracks[i]);
    ct_flow_matcher_clear(&chrome->flows);
    chrome->flows.ended_limit = ct_ended_flows_in_sinks;
    ct_hash_table_clear(&chrome->named_processes);

    /* Flow ids differ from file to file, so that the arrays of several files can be joined. */
    chrome->first_flow_id =
        ct_hash(window->process.key + window->time + CT_MAX(chrome->array.file->piece, 1) - 1) >>
        16;

    /* Perfetto does not recognise an array with nothing in it. */
    char *out = put_process(chrome->array.end, chrome, &window->process);

    out = add_quoted_number(out, "start_ns", (int64_t)window->time);
    if (chrome->array.file->piece)
        out = ct_json_add_u64(out, "piece", chrome->array.file->piece);
    chrome->array.end = CT_PUT_LITERAL(out, "}}");
    return ct_json_array_flush(&chrome->array, error);
}

static int chrome_flush(struct ct_sink *sink, struct ct_error *error)
{
    return ct_json_array_flush(&chrome_of(sink)->array, error);
}

/* Viewers ignore metadata that they do not know. `cactus-trace merge` finds holes with this. */
static char *put_stop(char *out, const struct ct_process *process, uint64_t time)
{
    out = CT_PUT_LITERAL(out, CT_JSON_NEXT "{\"ph\":\"M\",\"name\":\"" CT_CHROME_STOP "\"");
    out = ct_put_i64(ct_json_put_key(out, "pid"), process->pid);
    out = add_quoted_number(CT_PUT_LITERAL(out, ",\"args\":{"), "stop_ns", (int64_t)time);
    return CT_PUT_LITERAL(out, "}}");
}

static int end_with_gap(struct chrome *chrome, struct ct_error *error)
{
    struct ct_gap_events gap;
    int code = ct_json_array_flush(&chrome->array, error);

    if (ct_early_end_events(&chrome->array.early_end, &gap) &&
        chrome_write(&chrome->sink, gap.events, CT_COUNT(gap.events), CT_IGNORE_ERROR) == 0)
        ct_json_array_finish(&chrome->array, CT_IGNORE_ERROR);
    return code;
}

static int chrome_stop(struct ct_sink *sink, uint64_t time, struct ct_error *error)
{
    struct chrome *chrome = chrome_of(sink);
    struct ct_json_array *array = &chrome->array;
    int code = 0;

    if (array->file->fd < 0)
        return 0;
    ct_flow_matcher_report_lost(&chrome->flows, array->file->path);
    if (!array->file->is_cut_short) {
        array->end = put_stop(array->end, &array->early_end.process, time);
        code = ct_json_array_finish(array, error);
    }
    if (array->file->is_cut_short) {
        const int ended = end_with_gap(chrome, code ? CT_IGNORE_ERROR : error);

        code = code ? code : ended;
    }
    return ct_file_close(array->file, code, error);
}

static void chrome_close(struct ct_sink *sink)
{
    struct chrome *chrome = chrome_of(sink);

    for (size_t i = 0; i < chrome->track_count; i++)
        ct_chrome_track_free(&chrome->tracks[i]);
    ct_free(chrome->tracks);
    ct_chrome_sites_free(&chrome->sites);
    ct_flow_matcher_free(&chrome->flows);
    ct_hash_table_free(&chrome->named_processes);
    ct_free(chrome);
}

struct ct_sink *ct_chrome_sink(struct ct_file *file)
{
    static const struct ct_sink_calls calls = {
        .start = chrome_start,
        .write = chrome_write,
        .flush = chrome_flush,
        .stop = chrome_stop,
        .close = chrome_close,
    };
    struct chrome *chrome = ct_alloc(sizeof *chrome);

    if (!chrome)
        return NULL;
    chrome->sink.calls = &calls;
    chrome->array.file = file;
    ct_json_time_cache_init(&chrome->times);
    return &chrome->sink;
}
