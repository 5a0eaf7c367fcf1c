/*
 * Opens a trace file as an input: .ctrace or Chrome JSON, either perhaps gzipped, told apart by
 * content. Damage that can be read past gives a warning on stderr.
 */
#pragma once

#include "input/clip.h"

/*
 * `path` is "-" for stdin, and must outlive the input. With `rewindable`, a pipe is first copied to
 * a temporary file. `interval` may be NULL.
 */
int ct_input_open(struct ct_input **input, const char *path, bool rewindable,
                  const struct ct_interval *interval, struct ct_error *error);

/* Starts the sink, writes all events to it, and stops it. */
int ct_input_pump(struct ct_input *input, struct ct_sink *sink, struct ct_error *error);

/* Opens the file, pumps it into the sink, and closes it. */
int ct_input_pump_file(const char *path, const struct ct_interval *interval, struct ct_sink *sink,
                       struct ct_error *error);
