/* Reads the bytes of an input file or pipe through zlib, which unpacks them if they are gzipped. */
#pragma once

#include <stdbool.h>
#include <string.h>
#include <zlib.h>

#include "base/error.h"

struct ct_input_file {
    const char *name;
    uint64_t size;  /* of the file as it is stored; 0 for a pipe */
    char head[256]; /* the first bytes, to tell formats apart. Reading returns them too */
    size_t head_length;
    gzFile stream; /* for the owner to close, even after a failed open; NULL after a rewind */
    bool is_cut;   /* its gzip data has ended early */
    /* The rest is private. */
    size_t head_used;
    z_off_t start, offset; /* in the stored file, for the progress line */
    bool can_reopen;       /* it is a regular file that `name` leads to */
};

/* "-" is stdin. With `rewindable`, a pipe is first copied to a temporary file. */
int ct_input_file_open(struct ct_input_file *file, const char *path, bool rewindable,
                       struct ct_error *error);

/* The count read, which is short only at the end, or a negative errno. Reports progress. */
int ct_input_file_read(struct ct_input_file *file, void *data, size_t size, struct ct_error *error);

/* Closes the file until the next read if it can, since a merge may have more than can be open. */
int ct_input_file_rewind(struct ct_input_file *file, struct ct_error *error);

static inline bool ct_input_file_starts_with(const struct ct_input_file *file, const char *bytes)
{
    return file->head_length >= strlen(bytes) && memcmp(file->head, bytes, strlen(bytes)) == 0;
}
