/*
 * The Common Trace Format 1.8, with each event's own time and thread, on the clock that LTTng uses.
 * docs/lttng.md describes the events.
 */
#pragma once

#include "base/file.h"
#include "stream/sink.h"

/* The caller owns `directory`, whose `is_directory` must be set. NULL if memory is short. */
struct ct_sink *ct_ctf_sink(struct ct_file *directory);
