#include "formats/chrome/track.h"

#include "stream/site.h"

#define KEYS_MAX 256
#define SPAN_TEXT_MAX (48 * CT_KIB)

void ct_chrome_track_declare(struct ct_chrome_track *track, const struct ct_track *info)
{
    char *out = ct_put_i64(CT_PUT_LITERAL(track->ids, "},\"pid\":"), info->process.pid);

    out = ct_put_i64(CT_PUT_LITERAL(out, ",\"tid\":"), info->tid);
    track->ids_length = (size_t)(CT_PUT_LITERAL(out, ",\"ts\":") - track->ids);
    track->process = info->process.key;
    track->tid = info->tid;
    track->is_range_lane = info->kind == CT_RANGE_LANE;
}

void ct_chrome_track_clear(struct ct_chrome_track *track)
{
    track->depth = 0;
    track->next_start = 0;
    track->text.length = 0;
    track->key_count = 0;
}

void ct_chrome_track_free(struct ct_chrome_track *track)
{
    ct_free(track->open);
    ct_free(track->keys);
    ct_buffer_free(&track->text);
}

bool ct_chrome_track_keep_name(struct ct_chrome_track *track, const struct ct_event *begin)
{
    char *room = ct_buffer_room(&track->text, (size_t)CT_JSON_GROWTH * begin->length + 2);

    if (!room)
        return false;

    char *end = ct_json_put_string(room, begin->value.text, begin->length);

    track->open[track->depth - 1].name_length = (uint32_t)(end - room);
    ct_buffer_end_at(&track->text, end);
    return true;
}

/* How often the span's object has this key already. */
static unsigned repeats(const struct ct_chrome_track *track, const struct ct_chrome_span *span,
                        uint32_t name)
{
    const struct ct_site *own = ct_site(span->site);
    const char *key = ct_site(name)->name;
    unsigned count = (*own->file && (!strcmp(key, "file") || !strcmp(key, "line"))) ||
                     (*own->function && !strcmp(key, "function")) || !strcmp(key, "cut") ||
                     ((span->flags & CT_ID) && !strcmp(key, "id")) ||
                     ((span->flags & CT_BUDGET) && !strcmp(key, "budget_ns"));

    for (size_t i = track->key_count - span->key_count; i < track->key_count; i++)
        count += track->keys[i] == name;
    return count;
}

bool ct_chrome_track_keep_argument(struct ct_chrome_track *track, const struct ct_event *argument)
{
    if (track->depth == 0)
        return false;

    struct ct_chrome_span *span = &track->open[track->depth - 1];
    const struct ct_site *site = ct_site(argument->site);
    size_t name_length = strlen(site->name);
    size_t room = CT_JSON_GROWTH * (name_length + argument->length) + (size_t)3 * CT_NUMBER_MAX;
    char *out = NULL;

    if (span->key_count < KEYS_MAX && track->text.length - span->text_start < SPAN_TEXT_MAX &&
        CT_RESERVE(track->keys, track->key_capacity, track->key_count + 1))
        out = ct_buffer_room(&track->text, room);
    if (!out)
        return false;

    unsigned earlier = repeats(track, span, site->name_site);

    out = ct_put_json(CT_PUT_LITERAL(out, ",\""), site->name, name_length);
    if (earlier)
        out = ct_put_u64(CT_PUT_LITERAL(out, "#"), earlier + 1);
    ct_buffer_end_at(&track->text, ct_json_put_argument(CT_PUT_LITERAL(out, "\":"), argument));
    track->keys[track->key_count++] = site->name_site;
    span->key_count++;
    return true;
}
