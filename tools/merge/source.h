/* One input of a merger: its events as a cursor, and where its tracks went. */
#ifndef CT_MERGE_SOURCE_H
#define CT_MERGE_SOURCE_H

#include "merge/marker_sorter.h"
#include "merge/merger.h"

struct ct_merge_source {
    struct ct_sink sink; /* of a live one */
    struct ct_input *stored;
    const struct ct_event *next, *end;
    uint64_t shift;
    int64_t alignment;
    uint64_t serial; /* of its present window, among all of the merger's; 0 until its first event */
    uint64_t progress;        /* on the merged clock, like the next */
    uint64_t earliest_marker; /* it has no flow marker before this still to come */
    uint32_t *tracks;         /* by its own number: the merged one plus 1, or 0 */
    size_t track_count;
    bool in_window; /* as far as it has been written; also before its first */
    bool closed;    /* nothing will be added to what it has */
    uint64_t latest;
    struct ct_event_buffer incoming, current;
    struct ct_marker_sorter sorter; /* of what is incoming */
};

/* `stored` is NULL for a live one. NULL if memory is short. */
struct ct_merge_source *ct_merge_source_new(struct ct_input *stored);
void ct_merge_source_free(struct ct_merge_source *source);

/* For a cursor that has run out. 1 if it has events again, 0 if not, or a negative errno. */
int ct_merge_source_refill(struct ct_merge_source *source, uint64_t overdue,
                           struct ct_error *error);

#endif
