/* The toggle signal. Its handler only counts; the drain thread does the rest. */
#ifndef CT_RUNTIME_TOGGLE_SIGNAL_H
#define CT_RUNTIME_TOGGLE_SIGNAL_H

#include "runtime/settings.h"

/* Takes the signal, and returns it; or 0 if there is none, or the program uses the default one. */
int ct_toggle_install(const struct ct_settings *settings);
void ct_toggle_remove(void);

/* At exit or dlclose: a late signal must neither kill the program nor run code that is gone. */
void ct_toggle_disarm(void);

/* On the drain thread: how often to toggle. Gives the signal up if the program now uses it. */
unsigned ct_toggle_take(void);

/* Keeps the signal from the calling thread. Before init, `settings` say which it will be. */
void ct_toggle_block(const struct ct_settings *settings);

/* Undoes that if the program has since installed a handler, which no thread might be left to run.
 */
void ct_toggle_unblock_if_taken(void);

/* In the child of a fork. The handler stays and does nothing, so that `pkill -USR1` spares it. */
void ct_toggle_forget(void);

#endif
