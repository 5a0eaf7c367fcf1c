/*
 * A live line for each process, on stderr. On a terminal the lines stay at the foot of the screen,
 * and all else scrolls above them: a program that the command has started writes there too.
 */
#ifndef CT_LIVE_STATUS_LINES_H
#define CT_LIVE_STATUS_LINES_H

#include "live/subscription_set.h"

/* clang-format off */
#define CT_VERBOSE_OPTION(verbose)                                                                 \
    {.name = "verbose", .letter = 'v', .target = &(verbose),                                       \
     .help = "tell of each process that joins, and print the live lines even if standard error "   \
             "is no terminal"}
/* clang-format on */

/* Set `verbose`, and zero the rest. */
struct ct_status_lines {
    bool verbose; /* print the lines even if stderr is no terminal */
    uint64_t shown_at;
    unsigned rows; /* that it has taken */
};

/* Call it often; it draws once a second. */
void ct_status_lines_show(struct ct_status_lines *lines, const struct ct_subscription_set *set);

/* Gives the screen back. */
void ct_status_lines_hide(struct ct_status_lines *lines);

#endif
