/*
 * Writes a file under a hidden temporary name, and renames it once it is complete. The temporary
 * file is removed if the command fails or is interrupted. A device, a pipe, or "-" for stdout, is
 * written to directly. A trace that is a directory is written in the same way.
 */
#pragma once

#include <limits.h>

#include "cli/interrupt.h"
#include "cli/options.h"

/* clang-format off */
#define CT_FORCE_OPTION(force)                                                                     \
    {"force", 'f', .target = &(force), .help = "overwrite the output if it exists"}
/* clang-format on */

struct ct_atomic_file {
    int fd;
    const char *name;         /* for messages */
    char temporary[PATH_MAX]; /* the path until the rename; "" if it is written directly */
    /* The rest is private. */
    char path[PATH_MAX];
    bool replace;
    bool is_inside; /* `path` is a directory that exists, and the temporary one is in it */
    bool is_directory;
    struct ct_temporary_file cleanup;
};

/*
 * Fails if `path` exists, unless `force` is set, and always if it is one of `inputs`, which may be
 * NULL. `path` must outlive `file`, and `file` must not move.
 */
int ct_atomic_file_open(struct ct_atomic_file *file, const char *path, bool force,
                        const struct ct_arguments *inputs, struct ct_error *error);

/*
 * The same for a directory, which `fd` then is; see base/trace_directory.h. An empty one is used.
 * `force` replaces a trace, but never one that has other files with it.
 */
int ct_atomic_file_open_directory(struct ct_atomic_file *file, const char *path, bool force,
                                  struct ct_error *error);

/* Closes the file and renames it. After a failure, an older file of that name is unchanged. */
int ct_atomic_file_commit(struct ct_atomic_file *file, struct ct_error *error);

/*
 * After a failed write or commit: renames the incomplete file all the same, unless it is empty or
 * would replace another. Returns whether it did.
 */
bool ct_atomic_file_keep_partial(struct ct_atomic_file *file);

/* Removes the file unless it was renamed. Harmless after a failed open. */
void ct_atomic_file_close(struct ct_atomic_file *file);
