/* Where an output's bytes go: a new file for each window, or a descriptor that is already open. */
#ifndef CT_BASE_FILE_H
#define CT_BASE_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

#include "base/error.h"

struct ct_file {
    char path[PATH_MAX]; /* of the file that is open, or was last */
    uint64_t size;       /* bytes written to it */
    int fd;              /* -1 while closed */
    /* If set, called after each file is closed, unless it was a device or a pipe. */
    void (*closed)(const struct ct_file *file, const struct stat *status, void *context);
    void *context;
    /* The rest is private. */
    char *name;
    unsigned next_number;
    bool special, socket, failed;
};

/*
 * Files called `pattern`, in which %p is the process id; nothing is created yet. A relative name is
 * fixed to the present directory. None is ever overwritten: after trace.json comes trace.1.json.
 * A name that is a device or a pipe is written to as it is.
 */
int ct_file_new(struct ct_file **file, const char *pattern, struct ct_error *error);

/* An open file, pipe or socket, called `name` in errors. It stays the caller's to close. */
int ct_file_borrow(struct ct_file **file, int fd, const char *name, struct ct_error *error);

void ct_file_free(struct ct_file *file);

/* Whether ct_file_open() would work now. Leaves nothing behind. */
int ct_file_check(struct ct_file *file, struct ct_error *error);

/* Waits for a reader if it is a pipe. */
int ct_file_open(struct ct_file *file, struct ct_error *error);

/* Waits for a slow reader. After a failure, `size` says how far it got. */
int ct_file_write(struct ct_file *file, const void *data, size_t length, struct ct_error *error);

/* Takes back a torn record. False where that is impossible, as on a pipe. */
bool ct_file_truncate(struct ct_file *file, uint64_t size);

/*
 * Says in a message where the file went, unless a write or the close failed. Returns `code`, the
 * caller's result so far, or if that is 0 the failure of close(), which is where NFS and quotas
 * report theirs. Harmless if the file is closed.
 */
int ct_file_close(struct ct_file *file, int code, struct ct_error *error);

#endif
