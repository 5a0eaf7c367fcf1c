/*
 * A stage in front of a file's sink that starts a new file whenever the current one has reached a
 * size. Each file is a complete window (segment_writer.h), which starts when the previous one
 * stops.
 */
#pragma once

#include "base/file.h"
#include "stream/sink.h"

/*
 * Takes ownership of `sink`, which writes to `file`. Returns NULL, having closed `sink`, if it is
 * NULL or memory is short.
 */
struct ct_sink *ct_rotation(struct ct_sink *sink, const struct ct_file *file, uint64_t size);
