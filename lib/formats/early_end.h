/*
 * Ends a file whose output has failed with a gap, in a format that buffers whole elements. The disk
 * may be full, so the file is first cut back far enough for that ending to fit.
 */
#pragma once

#include "base/file.h"
#include "stream/gap.h"
#include "stream/sink.h"

/* The file's first `size` bytes are whole elements, and have all events before `time`. */
struct ct_cut_point {
    uint64_t size, time;
};

struct ct_early_end {
    struct ct_process process; /* that the gap is shown in */
    uint64_t progress;         /* the sink sets it at each CT_PROGRESS */
    struct ct_cut_point safe;  /* far enough from the end of the file; or just its heading */
    struct ct_cut_point next;  /* takes its place once the file has grown enough */
};

void ct_early_end_start(struct ct_early_end *end, const struct ct_window *window);

/*
 * Writes whole elements. If that fails, it cuts the file back, for which `whole` gives the length
 * of the elements that lie within the first `length` bytes of `data`.
 */
int ct_early_end_write(struct ct_early_end *end, struct ct_file *file, const char *data,
                       size_t length, size_t (*whole)(const char *data, size_t length),
                       struct ct_error *error);

/*
 * For a file that `is_cut_short`: the events to write last, when no track is live. False if the
 * file cannot take them, since it lacks its heading or could not be cut back.
 */
bool ct_early_end_events(const struct ct_early_end *end, struct ct_gap_events *out);
