/* CACTUS_TRACE_KEEP: deletes all but the newest of the files that one output has completed. */
#ifndef CT_STREAM_RETENTION_H
#define CT_STREAM_RETENTION_H

#include "base/file.h"

struct ct_retention;

/*
 * Keeps `limit` files. It sets the `closed` hook of `file`, so free the file before the retention.
 * Returns NULL if memory is short.
 */
struct ct_retention *ct_retention_new(struct ct_file *file, uint64_t limit);

/* Deletes no files. */
void ct_retention_free(struct ct_retention *retention);

#endif
