/* Has the program that `run` starts load the library and the watch library. */
#pragma once

#include "base/error.h"

/* Sets the environment that the program will inherit. `watch` is for CACTUS_TRACE_WATCH. */
int ct_preload_prepare(const char *watch, struct ct_error *error);

/* Says so, and what to do, if the dynamic loader will not preload anything into the program. */
void ct_preload_warn_if_impossible(const char *program);
