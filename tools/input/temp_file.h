/* Unlinked temporary files in TMPDIR, or else /tmp, for what does not fit in memory. */
#ifndef CT_INPUT_TEMP_FILE_H
#define CT_INPUT_TEMP_FILE_H

#include "base/error.h"

/* A descriptor, or a negative errno. */
int ct_temp_file_open(struct ct_error *error);

/* Each transfers all `size` bytes or fails, and leaves the descriptor's own offset at 0. */
int ct_temp_file_write(int fd, const void *data, size_t size, uint64_t offset,
                       struct ct_error *error);
int ct_temp_file_read(int fd, void *data, size_t size, uint64_t offset, struct ct_error *error);

#endif
