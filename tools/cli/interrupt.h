/* Handles Ctrl-C and the other signals that end the command. Call these on the main thread only. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

struct ct_temporary_file {
    const char *path;
    struct ct_temporary_file *next;
};

/* Between these two calls, a signal that ends the command first removes the file. */
void ct_remove_on_signal(struct ct_temporary_file *file);
void ct_keep_on_signal(struct ct_temporary_file *file);

/* Removes all those files now. Async-signal-safe. */
void ct_remove_temporary_files(void);

/*
 * For work that Ctrl-C should complete rather than abandon. After this call, SIGINT, SIGTERM and
 * SIGHUP only set ct_interrupted() and make `*fd` readable. A further SIGINT ends the command.
 */
int ct_interrupt_catch(int *fd, struct ct_error *error);

/* Whether such a signal has come. */
bool ct_interrupted(void);
