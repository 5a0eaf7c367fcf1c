/* Parses CACTUS_TRACE_SIGNAL. */
#ifndef CT_RUNTIME_SIGNAL_NAMES_H
#define CT_RUNTIME_SIGNAL_NAMES_H

#include "base/parse.h"

/* "USR2", "SIGUSR2", "12" or "RTMIN+1". 0 for anything else, or one unfit to be the toggle. */
int ct_toggle_signal_named(struct ct_strview word);

#endif
