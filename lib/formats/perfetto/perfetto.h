/*
 * The sink that writes Perfetto's protobuf format. A file is a series of packets with no trailer,
 * so it loads even if it is cut short. Events have the same names and arguments as in Chrome JSON.
 */
#pragma once

#include "base/file.h"
#include "stream/sink.h"

/* The file stays the caller's. NULL if memory is short. */
struct ct_sink *ct_perfetto_sink(struct ct_file *file);
