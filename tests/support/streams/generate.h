/* Generates random streams of events, and saves streams as files. */
#pragma once

#include "base/file.h"
#include "support/streams/recording.h"

/*
 * A window of about `count` events of every kind, from two processes, with awkward values and
 * tracks that come and go. The same seed gives the same window.
 */
const struct ct_recorded_window *ct_generate_stream(uint64_t seed, size_t count);

/*
 * Each writes the window to a file in the test's directory, with a flush every `step` events, and
 * returns the file's bytes. The first writes .ctrace.
 */
const char *ct_window_save(const struct ct_recorded_window *recorded, const char *name, size_t step,
                           size_t *size);
const char *ct_window_save_as(struct ct_sink *(*new_sink)(struct ct_file *),
                              const struct ct_recorded_window *recorded, const char *name,
                              size_t step, size_t *size);
