/*
 * Shows each captured process's event rate and drops on stderr. On a terminal, the lines stay at
 * the bottom of the screen, and other output, such as a launched program's, scrolls above them.
 */
#pragma once

#include "live/subscription_set.h"

/* clang-format off */
#define CT_VERBOSE_OPTION(verbose)                                                                 \
    {"verbose", 'v', .target = &(verbose),                                                         \
     .help = "tell of each process that joins, and print the live lines even if standard error "   \
             "is no terminal"}
/* clang-format on */

/* Set `verbose`, and zero the rest. */
struct ct_status_lines {
    bool verbose; /* print the lines even if stderr is no terminal */
    uint64_t shown_at;
    unsigned rows; /* how many are reserved at the bottom of the screen */
};

/* Call it after each poll. It draws once a second. */
void ct_status_lines_show(struct ct_status_lines *lines, const struct ct_subscription_set *set);

/* Erases the lines, and lets the whole screen scroll again. */
void ct_status_lines_hide(struct ct_status_lines *lines);
