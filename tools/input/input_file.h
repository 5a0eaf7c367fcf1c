/* The bytes of an input file, unpacked if they are gzipped. */
#ifndef CT_INPUT_INPUT_FILE_H
#define CT_INPUT_INPUT_FILE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

struct ct_input_file {
    const char *name;
    uint64_t size; /* of the file as it is stored; 0 for a pipe */
    char head[256];
    size_t head_length; /* the first bytes, to tell formats apart. Reading gives them too */
    /* The rest is private. */
    int fd;
    off_t start;
    size_t head_used;
    struct ct_gunzip *gunzip;
    bool warned;
};

/* "-" is stdin. With `rewindable`, a pipe is first copied to a temporary file. */
int ct_input_file_open(struct ct_input_file *file, const char *path, bool rewindable,
                       struct ct_error *error);

/* Some bytes, and 0 only at the end; or a negative errno. Advances the progress line. */
ssize_t ct_input_file_read(struct ct_input_file *file, void *data, size_t size,
                           struct ct_error *error);

int ct_input_file_rewind(struct ct_input_file *file, struct ct_error *error);

/* Harmless after a failed open, or a second time. */
void ct_input_file_close(struct ct_input_file *file);

#endif
