/* A track's open spans. Each is written whole at its end, so its name and arguments wait here. */
#ifndef CT_FORMATS_CHROME_TRACK_H
#define CT_FORMATS_CHROME_TRACK_H

#include "base/buffer.h"
#include "formats/chrome/json_text.h"

struct ct_chrome_span {
    uint64_t start;
    uint64_t value;
    uint32_t site;
    uint32_t text_start;  /* in the track's text: its run-time name, then its arguments */
    uint32_t name_length; /* of that name */
    uint16_t key_count;   /* how many of the track's keys are its own */
    uint8_t flags;
};

struct ct_chrome_track {
    struct ct_chrome_span *open;
    size_t depth;
    size_t capacity;
    uint64_t next_start;
    struct ct_buffer text;
    uint32_t *keys; /* the names of the waiting arguments */
    size_t key_count;
    size_t key_capacity;
    uint64_t process;
    int32_t tid;
    bool is_range_lane;
    size_t ids_length;
    char ids[3 * CT_JSON_BLOCK]; /* },"pid":1,"tid":2,"ts": */
};

void ct_chrome_track_declare(struct ct_chrome_track *track, const struct ct_track *info);
void ct_chrome_track_clear(struct ct_chrome_track *track);
void ct_chrome_track_free(struct ct_chrome_track *track);

bool ct_chrome_track_keep_name(struct ct_chrome_track *track, const struct ct_event *begin);

/* False if the innermost span can take no more. */
bool ct_chrome_track_keep_argument(struct ct_chrome_track *track, const struct ct_event *argument);

CT_INLINE bool ct_chrome_track_push(struct ct_chrome_track *track, const struct ct_event *begin)
{
    if (!CT_RESERVE(track->open, track->capacity, track->depth + 1))
        return false;

    /* Perfetto takes the first of two spans with one start for the parent, and a child is first.
     */
    uint64_t start = CT_MAX(begin->time, track->next_start);

    track->next_start = start + 1;
    track->open[track->depth++] = (struct ct_chrome_span){
        .start = start,
        .value = begin->value.id,
        .site = begin->site,
        .text_start = (uint32_t)track->text.length,
        .flags = begin->flags,
    };
    return !(begin->flags & CT_TEXT) || ct_chrome_track_keep_name(track, begin);
}

CT_INLINE void ct_chrome_track_pop(struct ct_chrome_track *track)
{
    const struct ct_chrome_span *span = &track->open[--track->depth];

    track->text.length = span->text_start;
    track->key_count -= span->key_count;
}

#endif
