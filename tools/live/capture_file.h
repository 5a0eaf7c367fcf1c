/* One output file of `capture`: merges live streams into it, up to an optional size limit. */
#pragma once

#include "merge/merger.h"
#include "output/output_file.h"
#include "stream/segment_writer.h"

struct ct_capture_file {
    struct ct_merger *merger; /* for adding the live streams to */
    bool full;                /* it has reached its size, and further events are discarded */
    bool is_temporary;        /* the user is not told of it */

    /* The rest is private. */
    struct ct_sink limiter; /* events go from `merger` through `limiter` and `writer` to `output` */
    struct ct_segment_writer writer; /* ends the spans that are open when the file is full */
    struct ct_output_file output;
    uint64_t limit; /* the file is full at this size */
    uint64_t room;  /* bytes that may still be written before the size is measured again */
    uint64_t flush_at;
    uint64_t progress; /* of the last CT_PROGRESS that was written */
    char path[];
};

/* The trace starts at the time of this call. `max_size` is UINT64_MAX for no limit. */
int ct_capture_file_open(struct ct_capture_file **file, const struct ct_output_options *options,
                         uint64_t max_size, const struct ct_process *process,
                         struct ct_error *error);

/* ct_merger_advance(), and a flush if one is due. */
int ct_capture_file_advance(struct ct_capture_file *file, uint64_t overdue, struct ct_error *error);

/* Adds a gap for a process that was to be recorded, and never answered. */
int ct_capture_file_mark_silent(struct ct_capture_file *file, const struct ct_process *process,
                                struct ct_error *error);

/*
 * Completes and commits the file, and prints its name. A capture cannot be repeated, so after a
 * failure it keeps what was written, unless that would replace an older file.
 */
int ct_capture_file_finish(struct ct_capture_file *file, struct ct_error *error);

/* Removes the file unless it was finished. NULL is harmless. */
void ct_capture_file_free(struct ct_capture_file *file);

/* Messages about what a merger of live streams had to change. `serve` prints them too. */
void ct_note_new_pid(const struct ct_process *process, int32_t new_pid);
void ct_warn_of_late_markers(const struct ct_merger *merger);
