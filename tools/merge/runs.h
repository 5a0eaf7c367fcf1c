/* The files of a merge, opened, put on one clock, and grouped into runs. */
#ifndef CT_MERGE_RUNS_H
#define CT_MERGE_RUNS_H

#include "merge/clocks.h"

/* Files that follow one another in one process's life. */
struct ct_run {
    struct ct_input **pieces;
    size_t count, capacity;
    struct ct_time_shift shift;
};

struct ct_runs {
    struct ct_window window;
    struct ct_merge_file *files;
    size_t file_count;
    struct ct_run *items;
    size_t count;
};

/* `runs` is zeroed, and needs freeing even after a failure. */
int ct_runs_open(struct ct_runs *runs, const struct ct_arguments *paths,
                 const struct ct_arguments *offsets, struct ct_error *error);
void ct_runs_free(struct ct_runs *runs);

#endif
