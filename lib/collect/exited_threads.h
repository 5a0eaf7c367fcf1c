/*
 * The name and the priority of this process's threads. The kernel forgets them at a thread's exit,
 * which may come before the drain has read that the thread held a lock. So the latest are kept.
 */
#pragma once

#include "collect/cpu_history.h"

/* On a thread that is about to exit. */
void ct_exited_threads_add_self(void);

/* Each is false if the thread is gone and not among those. */
bool ct_own_thread_name(int32_t tid, char name[CT_TASK_NAME_MAX]);
/* The higher of two ranks is the thread that the scheduler prefers, whatever their policies. */
bool ct_own_thread_rank(int32_t tid, int *rank);
