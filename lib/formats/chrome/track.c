#include "formats/chrome/track.h"

#include "stream/site.h"

void ct_chrome_track_declare(struct ct_chrome_track *track, const struct ct_track *info)
{
    char *out = ct_put_i64(CT_PUT_LITERAL(track->ids, "},\"pid\":"), info->process.pid);

    out = ct_put_i64(CT_PUT_LITERAL(out, ",\"tid\":"), info->tid);
    track->ids_length = (size_t)(CT_PUT_LITERAL(out, ",\"ts\":") - track->ids);
    track->process = info->process.key;
    track->pid = info->process.pid;
    track->tid = info->tid;
    track->is_range_lane = info->kind == CT_RANGE_LANE;
}

void ct_chrome_track_clear(struct ct_chrome_track *track)
{
    track->depth = 0;
    track->next_start = track->last_edge = 0;
    track->names.length = 0;
    ct_span_arguments_clear(&track->arguments);
}

void ct_chrome_track_free(struct ct_chrome_track *track)
{
    CT_SPAN_STACK_FREE(*track);
    ct_buffer_free(&track->names);
    ct_span_arguments_free(&track->arguments);
}

void ct_chrome_track_move_start(struct ct_chrome_track *track, struct ct_chrome_span *span)
{
    /* It must start after its parent, but may start where the span before it ended. */
    const uint64_t after_parent = track->depth > 1 ? span[-1].start + 1 : 0;
    const uint64_t start =
        ct_next_time_exact_as_double(CT_MAX(CT_MAX(span->start, after_parent), track->last_edge));

    span->moved = start - span->start;
    span->start = track->last_edge = start;
}

/* A span that had a length keeps one, so that it does not end up inside the one after it. */
uint64_t ct_chrome_track_move_end(struct ct_chrome_track *track, uint64_t end)
{
    const struct ct_chrome_span *span = CT_SPAN_TOP(*track);
    const bool has_length = end > span->start - span->moved;

    return track->last_edge = CT_MAX(CT_MAX(end, span->start + has_length), track->last_edge);
}

bool ct_chrome_track_keep_name(struct ct_chrome_track *track, const struct ct_event *begin)
{
    char *room = ct_buffer_room(&track->names, (size_t)CT_JSON_GROWTH * begin->length + 2);

    if (!room)
        return false;

    char *end = ct_json_put_string(room, begin->value.text, begin->length);

    track->open[track->depth - 1].name_length = (uint16_t)(end - room);
    ct_buffer_end_at(&track->names, end);
    return true;
}

#define KEY_IS(literal) (length == strlen(literal) && memcmp(key, literal, length) == 0)

/* Whether the sink itself writes this key into the span's "args", or may at its end. */
static bool is_reserved_key(const struct ct_chrome_span *span, const char *key, size_t length)
{
    const struct ct_site *site = ct_site(span->site);

    return (*site->file && (KEY_IS("file") || KEY_IS("line"))) ||
           (*site->function && KEY_IS("function")) || KEY_IS("cut") ||
           ((span->flags & CT_ID) && KEY_IS("id")) ||
           ((span->flags & CT_BUDGET) && KEY_IS("budget_ns"));
}

bool ct_chrome_track_keep_argument(struct ct_chrome_track *track, const struct ct_event *argument)
{
    const struct ct_chrome_span *span = CT_SPAN_TOP(*track);

    if (!span)
        return false;

    const struct ct_site *site = ct_site(argument->site);
    size_t name_length = strlen(site->name);
    size_t room = CT_JSON_GROWTH * (name_length + argument->length) + (size_t)3 * CT_NUMBER_MAX;
    unsigned repeats = is_reserved_key(span, site->name, name_length);
    char *out = ct_span_arguments_add(&track->arguments, track->depth, site->name_site, room,
                                      CT_SPAN_ARGUMENT_BYTES - span->name_length, &repeats);

    if (!out)
        return false;
    out = ct_put_json(CT_PUT_LITERAL(out, ",\""), site->name, name_length);
    if (repeats)
        out = ct_put_u64(CT_PUT_LITERAL(out, "#"), repeats + 1);
    out = ct_json_put_value(CT_PUT_LITERAL(out, "\":"), argument);
    ct_buffer_end_at(&track->arguments.encoded, out);
    return true;
}
