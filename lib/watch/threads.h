/*
 * Follows the starts and exits of threads. Under `cactus-trace run` it also starts the core
 * library, and has that adopt the threads that matter, which do not register.
 */
#pragma once

#include <stdbool.h>

/* Only under `run`. Each may make a system call, but not again until something changes. */
void ct_adopt_if_real_time(void);
/* Starts the core library if need be. Returns whether the calling thread is watched. */
bool ct_adopt_thread(void);

/* After some thread's policy has been set. */
void ct_note_policy_change(void);
