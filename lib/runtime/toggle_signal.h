/* The signal that switches tracing on and off. Its handler only counts, and wakes the drain. */
#pragma once

#include "runtime/settings.h"

/* Returns the signal; or 0 if there is to be none, or the program itself uses the default one. */
int ct_toggle_install(const struct ct_settings *settings);
void ct_toggle_remove(void);

/* Remove, for exit or dlclose: a late signal is then ignored, rather than kill the program. */
void ct_toggle_disarm(void);

/* On the drain thread: how many toggles are due. Gives the signal up if a signalfd wants it. */
unsigned ct_toggle_take(void);

/* Blocks it in the calling thread. `settings` say which it will be, or are NULL after init. */
void ct_toggle_block(const struct ct_settings *settings);

/* Undoes that if the program has since installed a handler, which needs a thread to run on. */
void ct_toggle_unblock_if_taken(void);

/* Undoes it at shutdown, unless the program has since opened a signalfd, which needs it blocked. */
void ct_toggle_unblock(void);

/* Undoes it in the child of a fork. The handler stays, so that `pkill -USR1` spares the child. */
void ct_toggle_forget(void);
