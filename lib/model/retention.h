/* Keeps only the newest of the files that one output has completed. */
#ifndef CT_MODEL_RETENTION_H
#define CT_MODEL_RETENTION_H

#include "base/file.h"
#include "base/table.h"

/* A zeroed struct can be freed. */
struct ct_retention {
    struct ct_table files; /* oldest first */
    uint64_t limit;
    uint64_t serials;
};

/* Takes the file's `closed` hook, so it must outlive the file. `limit` is at least 1. */
void ct_retention_watch(struct ct_retention *retention, struct ct_file *file, uint64_t limit);

/* Deletes nothing. */
void ct_retention_free(struct ct_retention *retention);

#endif
