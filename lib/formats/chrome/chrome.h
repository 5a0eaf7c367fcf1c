/*
 * The sink that writes Chrome's JSON trace format. It uses the array form, which viewers load even
 * if the file is cut short.
 */
#pragma once

#include "base/file.h"
#include "stream/sink.h"

/* The name of the metadata event that ends a complete file. */
#define CT_CHROME_STOP "cactus_trace.stop"

/* The file stays the caller's. NULL if memory is short. */
struct ct_sink *ct_chrome_sink(struct ct_file *file);
