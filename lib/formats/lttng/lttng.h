/* Events as LTTng-UST tracepoints, fired by a plugin that is loaded only for this. */
#ifndef CT_FORMATS_LTTNG_LTTNG_H
#define CT_FORMATS_LTTNG_LTTNG_H

#include "stream/sink.h"

/*
 * Loads the plugin, on a thread of ordinary priority, and waits for it. The plugin then stays for
 * good. One thread at a time may call this, and the sink must be closed before exit's destructors.
 */
int ct_lttng_sink(struct ct_sink **sink, struct ct_error *error);

#endif
