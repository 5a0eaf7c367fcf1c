/*
 * Turns a dead process's black box into a trace: its history, then what its rings still held, read
 * by the same code as the drain's, and then a CT_CRASH.
 */
#pragma once

#include <stdio.h>

#include "chunk/format.h"

struct ct_recovery {
    int fd;            /* of the box, whose lock the caller holds */
    const char *name;  /* of the box, for messages */
    const char *cause; /* of the death, if the caller knows it; or NULL */
    /* If set, the trace is only the rest of a stream that broke off there. */
    const struct ct_block_position *after;

    /* The results. */
    FILE *trace;     /* a temporary file of .ctrace blocks, at its start; the caller closes it */
    unsigned damage; /* how many parts of the box were left out */
};

int ct_recover(struct ct_recovery *recovery, struct ct_error *error);

/* "SIGSEGV", in memory that lasts until the next call. */
const char *ct_signal_name(int number);
