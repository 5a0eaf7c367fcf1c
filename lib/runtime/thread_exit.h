/* Runs the library's clean-up when one of the host's threads exits. */
#pragma once

#include <stdbool.h>

/*
 * Like atexit() for the calling thread, but a handler that is added again still runs once. It runs
 * after the host's thread_local and key destructors, so these can record. Returns 0 or an errno.
 */
int ct_at_thread_exit(void (*handler)(void));

/* Whether ct_at_thread_exit() is real-time safe from now on. */
bool ct_thread_exit_prepare(void);
