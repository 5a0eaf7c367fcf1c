/*
 * The file descriptors that the library keeps open. They are listed, so that the child of a fork
 * can close them all, and tagged, so that one that the host has closed is never used again.
 */
#pragma once

#include <stdbool.h>

/*
 * Takes the result of a call that opens a descriptor with close-on-exec. Returns the number to use,
 * or -1 with errno. It is never 0, 1 or 2, where a host that closed its stdio would write into it.
 */
int ct_fd_register(int fd);

/* False if the host has closed it, even if its number is in use again. Async-signal-safe. */
bool ct_fd_is_ours(int fd);

/* Closes it if it is open, and sets it to -1. Returns 0 or a negative errno; errno is unchanged. */
int ct_fd_close(int *fd);

/* In the child of a fork. */
void ct_fd_close_all(void);
