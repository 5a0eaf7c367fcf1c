/* Stored traces as one input: all that `merge` does, short of writing the result. */
#ifndef CT_MERGE_FILES_H
#define CT_MERGE_FILES_H

#include "input/input.h"

/* The row of an option table that fills in a struct ct_arguments of offsets. */
/* clang-format off */
#define CT_OFFSET_OPTION(offsets)                                                                  \
    {.name = "offset", .kind = CT_OPTION_LIST, .target = &(offsets), .value = "[NAME=]TIME",       \
     .help = "add TIME, which may be negative, to the times of the input or host called NAME; "    \
             "with no NAME, of all that are not on the first input's clock; may be repeated"}
/* clang-format on */

/* There is at least one path. `offsets` and `interval` may be NULL. */
int ct_merge_files(struct ct_input **input, const struct ct_arguments *paths,
                   const struct ct_arguments *offsets, const struct ct_interval *interval,
                   struct ct_error *error);

/* A read of a single_pass merge that has met a flow for the conflicts. The number is no errno. */
#define CT_EFLOWCONFLICT 10001

/*
 * The same without first reading all flows, for a caller that can start over: should a read fail
 * with -CT_EFLOWCONFLICT, then after ct_input_rewind() all is as above.
 */
int ct_merge_files_single_pass(struct ct_input **input, const struct ct_arguments *paths,
                               const struct ct_arguments *offsets, struct ct_error *error);

#endif
