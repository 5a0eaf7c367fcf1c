/*
 * Ends the process once main has called pthread_exit() and the host's last thread has gone. The
 * library's threads would otherwise keep it alive, with every signal blocked.
 *
 * It has to poll. Linux and glibc have no notice of a change in the number of threads, and a key
 * destructor runs only on threads that have called the library. So it polls only after main ends.
 */
#pragma once

/* At load, and in the child of a fork. Does nothing unless this is the main thread. */
void ct_last_thread_watch(void);

/* On the drain thread, each time that it wakes: exits if only the library's threads are left. */
void ct_last_thread_check(void);
