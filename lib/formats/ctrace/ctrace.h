/* The sink that writes .ctrace: compact, lossless, and readable up to wherever it is cut. */
#pragma once

#include "base/file.h"
#include "stream/sink.h"

/*
 * The caller keeps ownership of `file`. It may be a socket, on which windows follow one another.
 * Tracks may belong to several processes. Returns NULL if memory is short.
 */
struct ct_sink *ct_ctrace_sink(struct ct_file *file);
