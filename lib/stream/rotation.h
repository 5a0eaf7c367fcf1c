/*
 * A stage in front of a file's sink, which starts a new file whenever one has grown large enough.
 * Each segment is a window of its own, and begins at the time at which the one before it stops. A
 * span that lies across the seam gets a cut end in one segment and a cut begin in the next.
 */
#ifndef CT_STREAM_ROTATION_H
#define CT_STREAM_ROTATION_H

#include "base/file.h"
#include "stream/sink.h"

/* `file` is the one that `sink` writes. NULL, with `sink` closed, if it is NULL or memory is short.
 */
struct ct_sink *ct_rotation(struct ct_sink *sink, const struct ct_file *file, uint64_t size);

#endif
