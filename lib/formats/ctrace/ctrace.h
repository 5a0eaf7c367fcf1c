/* The .ctrace format: compact, lossless, and readable up to wherever it was cut. */
#ifndef CT_FORMATS_CTRACE_CTRACE_H
#define CT_FORMATS_CTRACE_CTRACE_H

#include "base/file.h"
#include "stream/sink.h"

/*
 * The file stays the caller's. It may be a socket, on which windows follow one another, and tracks
 * may be of several processes. NULL if memory is short.
 */
struct ct_sink *ct_ctrace_sink(struct ct_file *file);

#endif
