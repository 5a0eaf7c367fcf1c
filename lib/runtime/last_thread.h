/*
 * A process whose main thread calls pthread_exit ends with its last thread. Ours must not keep it
 * alive, least of all since they block the signals that would kill it.
 */
#ifndef CT_RUNTIME_LAST_THREAD_H
#define CT_RUNTIME_LAST_THREAD_H

/* At load, and in the child of a fork. Does nothing unless this is the main thread. */
void ct_last_thread_watch(void);

/* On the drain thread, each time that it wakes: exits if only the library's threads are left. */
void ct_last_thread_check(void);

#endif
