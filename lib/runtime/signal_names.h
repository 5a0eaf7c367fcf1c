/* The signals that may serve as the toggle. */
#ifndef CT_RUNTIME_SIGNAL_NAMES_H
#define CT_RUNTIME_SIGNAL_NAMES_H

#include "base/parse.h"

/* "USR2", "SIGUSR2", "12" or "RTMIN+1". 0 for anything else, and for signals that are unfit. */
int ct_toggle_signal_named(struct ct_strview word);

#endif
