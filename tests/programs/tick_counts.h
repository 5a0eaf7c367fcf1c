/* What host_doomed.c shares with its test, in a file that both map or read. */
#pragma once

#include <stdint.h>

#define TICK_COUNTS_FILE "counts"

/* Each is a thread, or a series of them, with a counter of that name in lower case. */
enum ticker {
    LOOP,
    FIBERS,
    BRIEF,
    TICKER_COUNT
};

struct tick_counts {
    uint64_t ticks[TICKER_COUNT];
};
