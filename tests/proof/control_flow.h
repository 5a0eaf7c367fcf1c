/*
 * Follows every path through a function in objdump's listing, for x86-64 or AArch64, and through
 * the header's routines that it calls.
 */
#pragma once

#include <stdbool.h>

struct ct_path {
    unsigned length;        /* in instructions */
    unsigned counter_reads; /* of the CPU's counter */
    unsigned stores;        /* to anything but the stack */
};

struct ct_paths {
    /* Of the paths that call nothing but those routines. Both are zeroed if there is none. */
    struct ct_path shortest;
    struct ct_path busiest; /* with the most stores, and then the most instructions */

    /* Over all paths. */
    unsigned site_bytes; /* of the function's own instructions */
    bool has_loop;
    bool has_lock; /* a locked or exclusive instruction, a full fence or a system call */
};

/* The paths from the function's call of start() to its call of stop(). */
struct ct_paths ct_paths_through(const char *listing, const char *function);
