/* Prints log messages to stderr, for a real-time loop that has no other logger. */
#pragma once

#include "stream/sink.h"

/* Prints every CT_LOG and CT_DROPPED that it gets to stderr. NULL if memory is short. */
struct ct_sink *ct_print_sink(void);

/*
 * Whether the sink needs the event, for messages from `level` up. Give its queue no others, so
 * that a flood of them cannot crowd the messages out.
 */
bool ct_print_needs(const struct ct_event *event, int32_t level);
