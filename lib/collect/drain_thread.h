/* The drain thread: makes passes on a timer while a window is open, and runs requests. */
#pragma once

#include "collect/drain.h"

/* `drain` is NULL when there is no thread. */
typedef void ct_drain_request(struct ct_drain *drain, void *argument);

/* `on_wake` runs each time that the thread wakes. */
int ct_drain_thread_start(struct ct_drain *drain, ct_drain_request *on_wake, void *argument,
                          struct ct_error *error);
void ct_drain_thread_stop(void);

/*
 * Runs the function on the drain thread, between passes, and waits for it. With no such thread it
 * runs here, and none can start meanwhile. Not for the drain thread itself.
 */
void ct_drain_thread_run(ct_drain_request *function, void *argument);

/* Have the drain thread, if there is one, run ct_drain_catch_up() or ct_drain_flush(). */
void ct_drain_thread_catch_up(void);
void ct_drain_thread_flush(void);

/* See ct_thread_lost_descriptors(). Requests then run as if there were no thread. */
bool ct_drain_thread_lost_descriptors(void);

/* Makes the thread call `on_wake`. Safe in a signal handler, at any time. */
void ct_drain_thread_wake(void);

/* Makes it begin its next pass now. */
void ct_drain_thread_hurry(void);

/* On the drain thread: the one signal that it takes while it sleeps, or 0. */
void ct_drain_thread_listen(int signal_number);

/* In `on_wake`: the latest time at which to call it again. */
void ct_drain_thread_wake_by(uint64_t deadline);

/* In the child of a fork. */
void ct_drain_thread_forget(void);
