/*
 * A file that gets its name only once it is complete. Until then it has a hidden one beside it,
 * and is removed if the command fails or is interrupted. A device, a pipe, or "-" for stdout, is
 * written to directly.
 */
#ifndef CT_OUTPUT_ATOMIC_FILE_H
#define CT_OUTPUT_ATOMIC_FILE_H

#include <limits.h>

#include "cli/interrupt.h"
#include "cli/subcommand.h"

struct ct_atomic_file {
    int fd;
    const char *name;         /* for messages */
    char temporary[PATH_MAX]; /* where it is for now; "" if it is written directly */
    /* The rest is private. */
    char path[PATH_MAX];
    bool replace;
    struct ct_temporary_file cleanup;
};

/*
 * Fails if `path` exists, unless `force` is set, and always if it is one of `inputs`, which may be
 * NULL. `path` must outlive the draft, and the draft must not move.
 */
int ct_atomic_file_open(struct ct_atomic_file *file, const char *path, bool force,
                        const struct ct_arguments *inputs, struct ct_error *error);

/* Closes the file and gives it its name. */
int ct_atomic_file_commit(struct ct_atomic_file *file, struct ct_error *error);

/*
 * After a failed write or commit: renames the incomplete file all the same, unless it is empty or
 * would replace another. Returns whether it did.
 */
bool ct_atomic_file_keep_partial(struct ct_atomic_file *file);

/* Throws it away unless it was committed. Harmless after a failed open. */
void ct_atomic_file_close(struct ct_atomic_file *file);

#endif
