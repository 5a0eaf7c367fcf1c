/* Works out the shift that puts each file of a merge on the clock of the first with a boot id. */
#pragma once

#include "merge/merger.h"

struct ct_merge_file {
    const char *path;
    struct ct_input *input;
    struct ct_time_shift shift;
};

/* Fails with a usage error unless each offset is "[NAME=][+-]TIME". `offsets` may be NULL. */
int ct_clocks_check(const struct ct_arguments *offsets, struct ct_error *error);

/* Sets each file's shift, and describes the merged window. */
int ct_clocks_align(struct ct_merge_file *files, size_t count, const struct ct_arguments *offsets,
                    struct ct_window *window, struct ct_error *error);
