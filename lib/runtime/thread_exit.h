/* Runs the library's clean-up when one of the host's threads exits. */
#ifndef CT_RUNTIME_THREAD_EXIT_H
#define CT_RUNTIME_THREAD_EXIT_H

/*
 * Like atexit() for the calling thread, but a handler that is added again still runs once. It runs
 * after the host's thread_local and key destructors, so these can record. Returns 0 or an errno.
 */
int ct_at_thread_exit(void (*handler)(void));

#endif
