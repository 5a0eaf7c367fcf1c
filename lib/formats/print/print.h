/* Prints log messages to stderr, for a real-time loop that has no other logger. */
#ifndef CT_FORMATS_PRINT_PRINT_H
#define CT_FORMATS_PRINT_PRINT_H

#include "stream/sink.h"

/* Prints every CT_LOG and CT_DROPPED that it gets to stderr. NULL if memory is short. */
struct ct_sink *ct_print_sink(void);

/*
 * A stage that passes on only what the print sink needs for messages from `level` up, so that a
 * flood of other events cannot crowd them out of its queue. `next` stays the caller's.
 */
struct ct_sink *ct_print_filter(struct ct_sink *next, enum ct_level level);

#endif
