/* The destination of an output's bytes: a new file for each window, or an open descriptor. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/retention.h"

struct ct_file {
    char path[PATH_MAX];           /* of the file that is open, or was last */
    uint64_t size;                 /* bytes written to it */
    int fd;                        /* -1 while closed */
    struct ct_retention retention; /* of the regular files; the caller may set its limit */
    bool special;                  /* not a regular file: a device, a pipe or a socket */
    bool socket;
    bool is_directory; /* see trace_directory.h. The caller writes its files, and sets `size` */
    bool keeps_across_runs; /* the caller may set it: that limit covers earlier runs too */
    bool deleted;           /* someone removed the file while it was open */
    bool is_provisional;    /* the caller may set it: until ct_file_confirm(), closing removes it */
    bool is_cut_short; /* a write has failed; the caller sets it for any other loss of the rest */
    unsigned next_number; /* of the series */
    uint64_t piece; /* counts the files opened; with a borrowed descriptor, the caller sets it */
    /* The rest is private. */
    char *name;   /* the path with no number in it; NULL for a borrowed descriptor */
    char *ledger; /* the directory; see file_ledger.h */
};

/*
 * A series of files named after `pattern`, in which %p is the process id. Nothing is created yet. A
 * relative name is resolved now, against the working directory. No file is ever overwritten: after
 * trace.json comes trace.1.json. An existing device or pipe is written to under its own name.
 */
int ct_file_new(struct ct_file **file, const char *pattern, struct ct_error *error);

/* The same for directories: after trace comes trace.1. One that exists and is empty is used. */
int ct_file_new_directory(struct ct_file **file, const char *pattern, struct ct_error *error);

/* Wraps an open descriptor, which errors call `name`. The caller still closes `fd`. */
int ct_file_borrow(struct ct_file **file, int fd, const char *name, struct ct_error *error);

void ct_file_free(struct ct_file *file);

/* Checks that ct_file_open() would succeed now, without leaving a file behind. */
int ct_file_check(struct ct_file *file, struct ct_error *error);

/* Creates the next file of the series. On a named pipe, it waits for a reader. */
int ct_file_open(struct ct_file *file, struct ct_error *error);

/* Clears `is_provisional`, so that closing keeps the open file. */
void ct_file_confirm(struct ct_file *file);

/* Writes everything, waiting for a slow reader. After a failure, `size` says how far it got. */
int ct_file_write(struct ct_file *file, const void *data, size_t length, struct ct_error *error);

/* Fails if the open file has been deleted, so that all that is written to it is lost. */
int ct_file_check_exists(struct ct_file *file, struct ct_error *error);

/* Cuts the file back to `size`, to remove a partial write. False if it cannot, as on a pipe. */
bool ct_file_truncate(struct ct_file *file, uint64_t size);

/*
 * Closes the file, if it is open, and prints "wrote PATH" if all went well. Returns `code`, the
 * caller's result so far; or, if that is 0, the failure of ct_file_check_exists() or of close(),
 * which is where NFS and quotas report theirs.
 */
int ct_file_close(struct ct_file *file, int code, struct ct_error *error);
