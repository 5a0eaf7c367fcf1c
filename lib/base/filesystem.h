/* Reading small files and directories without malloc, which stdio and opendir() use. */
#pragma once

#include <dirent.h>
#include <sys/types.h>

/* The start of a file such as those in /proc, without its last newline; "" if unreadable. */
char *ct_read_text(const char *path, char *text, size_t size);

/* Set `fd` to an open directory, and zero the rest. */
struct ct_directory_reader {
    int fd;
    ssize_t offset, size;
    _Alignas(struct dirent64) char entries[2048];
};

/* The next entry's name, valid until the next call. NULL at the end, or on an error. */
const char *ct_directory_next(struct ct_directory_reader *reader);
