/* Keeps only the newest of the files that one output has completed. */
#ifndef CT_STREAM_RETENTION_H
#define CT_STREAM_RETENTION_H

#include "base/file.h"

struct ct_retention;

/* Takes the file's `closed` hook, so free the file first. NULL if memory is short. */
struct ct_retention *ct_retention_new(struct ct_file *file, uint64_t limit);

/* Deletes nothing. */
void ct_retention_free(struct ct_retention *retention);

#endif
