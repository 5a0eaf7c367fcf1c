/* CACTUS_TRACE_KEEP: deletes all but the newest of the files that one output has completed. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

/* Set `limit`, and zero the rest. A limit of 0 keeps every file. */
struct ct_retention {
    uint64_t limit;
    struct ct_completed_file *files; /* a ring of up to `limit`: each replaces the oldest */
    size_t capacity;
    uint64_t completed;
};

void ct_retention_add(struct ct_retention *retention, const char *path, const struct stat *status);
void ct_retention_free(struct ct_retention *retention); /* deletes no files */
