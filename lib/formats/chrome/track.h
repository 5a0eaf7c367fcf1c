/*
 * What the Chrome sink keeps for one track. A span is written as a single event when it ends, so
 * its start, run-time name and arguments wait here until then.
 */
#pragma once

#include "formats/chrome/double_times.h"
#include "formats/chrome/json_text.h"
#include "formats/span_arguments.h"
#include "stream/span_stack.h"

struct ct_chrome_span {
    uint64_t start;
    uint64_t value; /* the id or budget of its begin */
    uint32_t site;
    uint16_t name_length; /* of its run-time name in the track's `names`, or 0 */
    uint8_t flags;
    uint64_t moved; /* how much later `start` is for double_times.h */
};

struct ct_chrome_track {
    CT_SPAN_STACK(struct ct_chrome_span);
    uint64_t next_start;    /* the earliest start that the next span may have */
    uint64_t last_edge;     /* as written. Kept only from CT_DOUBLES_EXACT_UNTIL on */
    struct ct_buffer names; /* the run-time names of open spans, as JSON strings, innermost last */
    struct ct_span_arguments arguments; /* each as ,"key":value */
    uint64_t process;
    int32_t pid;
    int32_t tid;
    bool is_range_lane;
    size_t ids_length;
    char ids[3 * CT_JSON_BLOCK]; /* },"pid":1,"tid":2,"ts": */
};

void ct_chrome_track_declare(struct ct_chrome_track *track, const struct ct_track *info);
void ct_chrome_track_clear(struct ct_chrome_track *track); /* keeps the memory */
void ct_chrome_track_free(struct ct_chrome_track *track);

/* Both are for the innermost span, and false if it cannot take the name or argument. */
bool ct_chrome_track_keep_name(struct ct_chrome_track *track, const struct ct_event *begin);
bool ct_chrome_track_keep_argument(struct ct_chrome_track *track, const struct ct_event *argument);

/* Both are for the innermost span. The second returns the time to write for its end. */
void ct_chrome_track_move_start(struct ct_chrome_track *track, struct ct_chrome_span *span);
uint64_t ct_chrome_track_move_end(struct ct_chrome_track *track, uint64_t end);

/* False if memory is short. */
CT_INLINE bool ct_chrome_track_push(struct ct_chrome_track *track, const struct ct_event *begin)
{
    struct ct_chrome_span *span = CT_SPAN_PUSH(*track);

    if (!span)
        return false;

    /*
     * Of two spans with the same start, Perfetto takes the first in the file for the parent. Here
     * the child is written first, so starts must differ by at least a nanosecond.
     */
    *span = (struct ct_chrome_span){
        .start = CT_MAX(begin->time, track->next_start),
        .value = begin->value.id,
        .site = begin->site,
        .flags = begin->flags,
    };
    track->next_start = span->start + 1;
    if (CT_UNLIKELY(span->start >= CT_DOUBLES_EXACT_UNTIL) && !track->is_range_lane)
        ct_chrome_track_move_start(track, span);
    return !(begin->flags & CT_TEXT) || ct_chrome_track_keep_name(track, begin);
}
