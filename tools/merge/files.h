/* Opens several trace files as one merged input: all that `merge` does, short of writing it. */
#pragma once

#include "input/input.h"

/* The row of an option table that fills in a struct ct_arguments of offsets. */
/* clang-format off */
#define CT_OFFSET_OPTION(offsets)                                                                  \
    {"offset", 0, CT_OPTION_LIST, &(offsets), "[NAME=]TIME",                                       \
     .help = "add TIME, which may be negative, to the times of the input or host called NAME; "    \
             "with no NAME, of all that are not on the first input's clock; may be repeated"}
/* clang-format on */

/* There is at least one path. `offsets` and `interval` may be NULL. */
int ct_merge_files(struct ct_input **input, const struct ct_arguments *paths,
                   const struct ct_arguments *offsets, const struct ct_interval *interval,
                   struct ct_error *error);
