/* One window with every kind of event at fixed times, for a sink to write and a test to read. */
#pragma once

#include "stream/sink.h"

/* The window's time. Those of events are given from here on. */
#define CT_EVERY_KIND_START UINT64_C(5000000000)

/* Process 100, "robot". */
extern const struct ct_window ct_every_kind_window;

/* Starts, writes and stops. Returns the sink's first failure. */
int ct_every_kind_write(struct ct_sink *sink, struct ct_error *error);
