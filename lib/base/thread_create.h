/* pthread_create() for a thread that must not disturb the host's real-time threads. */
#ifndef CT_BASE_THREAD_CREATE_H
#define CT_BASE_THREAD_CREATE_H

#include <pthread.h>
#include <stdbool.h>

/*
 * The thread gets a small stack, and has every signal blocked. Unless it is to `inherit` the
 * caller's, it also gets SCHED_OTHER and the cores that affinity.h chooses. Returns 0 or an errno.
 */
int ct_thread_create(pthread_t *handle, bool inherit, void *(*run)(void *), void *argument);

#endif
