/* Perfetto's own protobuf format: packets back to back, so a file cut short still loads. */
#ifndef CT_FORMATS_PERFETTO_PERFETTO_H
#define CT_FORMATS_PERFETTO_PERFETTO_H

#include "base/file.h"
#include "stream/sink.h"

/* The file stays the caller's. NULL if memory is short. */
struct ct_sink *ct_perfetto_sink(struct ct_file *file);

#endif
