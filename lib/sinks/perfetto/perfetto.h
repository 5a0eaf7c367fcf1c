/* Perfetto's own protobuf format: packets back to back, so a file cut short still loads. */
#ifndef CT_SINKS_PERFETTO_H
#define CT_SINKS_PERFETTO_H

#include "base/file.h"
#include "model/sink.h"

/* The file stays the caller's. NULL if memory is short. */
struct ct_sink *ct_perfetto_sink(struct ct_file *file);

#endif
