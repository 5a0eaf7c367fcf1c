/* Follows every way through a marker in objdump's listing, for x86-64 or AArch64. */
#ifndef CT_TESTS_PROOF_CONTROL_FLOW_H
#define CT_TESTS_PROOF_CONTROL_FLOW_H

#include <stdbool.h>

struct ct_paths {
    unsigned shortest;      /* instructions on the shortest way with no call; 0 if there is none */
    unsigned longest;       /* and on the longest */
    unsigned counter_reads; /* on that one */
    bool has_loop;          /* on any way, calls or not */
    bool has_lock;          /* likewise: a locked or exclusive instruction, or a system call */
};

/* From the function's call of start() to its call of stop(). */
struct ct_paths ct_paths_through(const char *listing, const char *function);

#endif
