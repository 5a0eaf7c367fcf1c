/*
 * Opens the files of a merge, puts them on one clock, and groups them into runs. A run is the files
 * of one process that follow one another in time, as rotated files do. They are its pieces.
 */
#pragma once

#include "base/hash_table.h"
#include "merge/clocks.h"

/* When a piece, and each thread in it, was active. */
struct ct_piece_extent {
    uint64_t start, end;
    struct ct_hash_table threads;
};

struct ct_run {
    struct ct_input **pieces;
    size_t count, capacity;
    struct ct_time_shift shift;
    struct ct_piece_extent last; /* of its last piece, if the process has several files */
    struct ct_input *joined;     /* for the caller: the pieces as one input */
};

struct ct_runs {
    struct ct_window window; /* of the merged trace */
    struct ct_merge_file *files;
    size_t file_count;
    struct ct_run *items;
    size_t count;
};

/* `runs` is zeroed, and needs freeing even after a failure. */
int ct_runs_open(struct ct_runs *runs, const struct ct_arguments *paths,
                 const struct ct_arguments *offsets, struct ct_error *error);
void ct_runs_free(struct ct_runs *runs);
