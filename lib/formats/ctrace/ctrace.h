/* The sink that writes .ctrace: compact, lossless, and readable up to wherever it is cut. */
#pragma once

#include "base/file.h"
#include "chunk/format.h"

/*
 * The caller keeps ownership of `file`. It may be a socket, on which windows follow one another.
 * Tracks may belong to several processes. Returns NULL if memory is short.
 */
struct ct_sink *ct_ctrace_sink(struct ct_file *file);

/* In place of a start, for a borrowed file: goes on with a window whose next block is at
 * `position`. */
void ct_ctrace_sink_continue(struct ct_sink *sink, const struct ct_block_position *position);
