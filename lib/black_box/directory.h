/*
 * The directory of black boxes, for the library and the command alike. A process holds a flock() on
 * its box for as long as it lives, so whoever gets that lock knows that the process is dead.
 */
#pragma once

#include <limits.h>

#include "base/error.h"
#include "black_box/layout.h"

/* How many boxes of a program's dead runs stay when it starts again. */
#define CT_DEAD_BOXES_KEPT 3

/* Where CACTUS_TRACE_BLACK_BOX=on puts this user's. */
void ct_box_directory_default(char path[PATH_MAX]);

/*
 * Creates the directory if need be, checks that it is in memory, and makes its path absolute.
 * `given` is NULL for the default.
 */
int ct_box_directory_prepare(char path[PATH_MAX], const char *given, struct ct_error *error);

/* False if the file is no black box. The header's strings are then terminated. */
bool ct_box_header_read(int fd, struct ct_box_header *header);

/* Takes the lock, without waiting, until the descriptor is closed. */
bool ct_box_is_abandoned(int fd);

struct ct_box_entry {
    const char *path;
    int fd; /* open for reading, during the visit */
    struct ct_box_header header;
};

/* Visits each box in the directory that the caller may read. Returns 0 or a negative errno. */
int ct_box_directory_for_each(const char *path,
                              void (*visit)(const struct ct_box_entry *entry, void *context),
                              void *context);

/* Removes all but the newest CT_DEAD_BOXES_KEPT that this user's program of that name has left. */
void ct_box_directory_prune(const char *path, const char *program);
