/* Follows every path through a function in objdump's listing, for x86-64 or AArch64. */
#pragma once

#include <stdbool.h>

struct ct_paths {
    /* Over the paths that have no call. All are 0 if there is no such path. */
    unsigned shortest, longest; /* in instructions */
    unsigned counter_reads;     /* of the CPU's counter, on the longest */

    /* Over all paths. */
    bool has_loop;
    bool has_lock; /* a locked or exclusive instruction, a full fence or a system call */
};

/* The paths from the function's call of start() to its call of stop(). */
struct ct_paths ct_paths_through(const char *listing, const char *function);
