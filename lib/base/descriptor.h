/*
 * Descriptors that the library keeps. They are listed so that the child of a fork can close them
 * all, and they stay clear of 0 to 2, where a host that closed its stdio would write into them.
 */
#ifndef CT_BASE_DESCRIPTOR_H
#define CT_BASE_DESCRIPTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* Wraps the call that opens one with close-on-exec. Returns the number to use, or -1 with errno. */
int ct_fd_register(int fd);

/* False if the host has closed it, and perhaps used its number again. Safe in a signal handler. */
bool ct_fd_is_ours(int fd);

/* Closes it if it is open, and sets it to -1. Returns 0 or a negative errno; errno is unchanged. */
int ct_fd_close(int *fd);

/* In the child of a fork. */
void ct_fd_close_all(void);

/* A wake-up that poll can wait for. Ringing it is safe in a signal handler. */
int ct_wake_fd_open(void);
void ct_wake(int bell);
void ct_wake_fd_clear(int bell);

/* The start of a small file such as those in /proc, without its last newline; "" if unreadable. */
char *ct_read_text(const char *path, char *text, size_t size);

#endif
