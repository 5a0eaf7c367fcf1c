/* The directories in which the command looks for the control sockets of traced processes. */
#pragma once

#include "ipc/socket_dir.h"

#define CT_SOCKET_DIRS_MAX 2

struct ct_socket_dirs {
    struct ct_socket_dir items[CT_SOCKET_DIRS_MAX];
    size_t count;
};

/*
 * Opens the directory that CACTUS_TRACE_CONTROL names, or else the default ones. Without `create`,
 * one that does not exist is left out.
 */
int ct_socket_dirs_open(struct ct_socket_dirs *dirs, bool create, struct ct_error *error);
void ct_socket_dirs_close(struct ct_socket_dirs *dirs);
