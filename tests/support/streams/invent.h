/* Made-up streams. */
#ifndef CT_TESTS_SUPPORT_STREAMS_INVENT_H
#define CT_TESTS_SUPPORT_STREAMS_INVENT_H

#include "support/streams/recording.h"

/*
 * A window of about `count` events of every kind, from two processes, with awkward values and
 * tracks that come and go. The same seed gives the same window.
 */
const struct ct_recorded_window *ct_generate_stream(uint64_t seed, size_t count);

/* The recorded as a .ctrace file in the test's directory, with a block every `step` events. */
const char *ct_window_save(const struct ct_recorded_window *recorded, const char *name, size_t step,
                           size_t *size);

#endif
