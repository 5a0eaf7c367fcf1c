/*
 * The sink that turns events into LTTng-UST tracepoints. Only a plugin is linked with LTTng-UST:
 * the sink looks up each event's names and thread, and the plugin fires the tracepoint.
 */
#pragma once

#include "stream/sink.h"

/*
 * Loads the plugin on a thread of ordinary priority, and waits for that. The plugin is never
 * unloaded. One thread at a time may call this. Close the sink before exit() runs destructors.
 */
int ct_lttng_sink(struct ct_sink **sink, struct ct_error *error);
