/* Ctrl-C and its kin: they end the command, but first remove the files that it has half written. */
#ifndef CT_CLI_INTERRUPT_H
#define CT_CLI_INTERRUPT_H

#include <stdbool.h>

struct ct_temporary_file {
    const char *path;
    struct ct_temporary_file *next;
};

/* From the one call to the other, a fatal signal removes the file. For the main thread. */
void ct_remove_on_signal(struct ct_temporary_file *file);
void ct_keep_on_signal(struct ct_temporary_file *file);

/*
 * For work that Ctrl-C should complete rather than abandon. From now on the first SIGINT, SIGTERM
 * or SIGHUP is only noted; a second SIGINT ends the command. Returns a descriptor that becomes
 * readable at the first, or -1 with errno.
 */
int ct_interrupt_catch(void);

/* The signal that was noted, or 0. */
int ct_interrupted(void);

#endif
