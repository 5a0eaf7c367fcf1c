/* --from and --to: narrows an input to an interval, and cuts the spans that cross its edges. */
#pragma once

#include "cli/options.h"
#include "input/interface.h"

/* A zeroed struct is the whole trace. */
struct ct_interval {
    struct ct_trace_time from, to;
};

/* The rows of an option table that fill in a struct ct_interval. */
/* clang-format off */
#define CT_INTERVAL_OPTIONS(interval)                                                              \
    {"from", 0, CT_OPTION_TIME, &(interval).from, "TIME",                                          \
     .help = "leave out all before TIME: 1.5s counts from the trace's start, and @8641.5s is on "  \
             "its own clock"},                                                                     \
    {"to", 0, CT_OPTION_TIME, &(interval).to, "TIME", .help = "leave out all from TIME on"}
/* clang-format on */

/*
 * Replaces `*input`, which has not been read yet, by one that owns it, and can be rewound if it
 * can. `interval` may be NULL. On failure `*input` stays as it is.
 */
int ct_input_clip(struct ct_input **input, const struct ct_interval *interval,
                  struct ct_error *error);
