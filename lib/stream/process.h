/* Who is being traced. */
#ifndef CT_STREAM_PROCESS_H
#define CT_STREAM_PROCESS_H

#include "stream/event.h"

/* Describes the calling process, under a fresh key. */
void ct_process_describe(struct ct_process *process);

/* The present distance from CLOCK_MONOTONIC to the wall clock. */
int64_t ct_wall_offset(void);

#endif
