/* The library's own threads, and how they wait. Deadlines are in ct_now()'s time, or CT_NEVER. */
#pragma once

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

struct ct_thread {
    pthread_t handle;
    pthread_mutex_t lock; /* held while the affinity is set; guards `has_finished` */
    pthread_cond_t finished;
    bool has_finished; /* `run` has returned */
    int cancel_fd;     /* a wake_fd: makes ct_wait() read `cancel_at` again */
    void (*run)(void *);
    void *argument;
    char name[16];
    bool cancelled; /* a ct_wait() has failed, so progress no longer puts off `cancel_at` */
    /* The rest are atomic. */
    uint64_t cancel_at;
    uint64_t cancel_at_latest; /* 0 until ct_thread_cancel_waits() */
    uint64_t stall_timeout;
    uint64_t waiting_since; /* when the present ct_wait() began, or 0 */
    uint64_t progress;      /* counts calls of ct_thread_note_progress() */
    bool idle;              /* in ct_idle() */
};

/* Makes a condition variable whose timed waits take a deadline in ct_now()'s time. */
void ct_condition_init(pthread_cond_t *condition);

/* It runs at ordinary priority, off the real-time cores, with every signal blocked. */
int ct_thread_start(struct ct_thread *thread, const char *name, void (*run)(void *), void *argument,
                    struct ct_error *error);

/* False if it is still running at `deadline`. */
bool ct_thread_join(struct ct_thread *thread, uint64_t deadline);

/* The calling thread if it is one of the library's, or else NULL. */
struct ct_thread *ct_thread_self(void);

/* How many of them are running. */
unsigned ct_thread_count(void);

/* In the child of a fork, which has none of them. */
void ct_threads_forget(void);

/*
 * ppoll() for a thread that has nothing to do; `signals` may be NULL. Returns how many are ready,
 * or a negative errno. A library thread that has lost its descriptors never returns from it.
 */
int ct_idle(struct pollfd *fds, size_t count, uint64_t deadline, const sigset_t *signals);
void ct_thread_wait_until_idle(const struct ct_thread *thread);

#define CT_LOST_DESCRIPTORS_MESSAGE                                                                \
    "the program has closed the library's descriptors, so tracing has ended for good"

/* Whether the host has closed them. Prints the message above, once for the process. */
bool ct_thread_lost_descriptors(const struct ct_thread *thread);

#define CT_WAIT_MAX 16 /* descriptors in one ct_wait() */

/*
 * poll() for a thread that waits for a peer, such as a pipe's reader. Every such wait goes through
 * here, so that shutdown can cancel it, and the drain can tell a stalled output from a busy one.
 * Returns how many are ready, 0 at the deadline, -ECANCELED or -EINTR.
 */
int ct_wait(struct pollfd *fds, size_t count, uint64_t deadline);

/* How long the thread has been in its present ct_wait(), or 0. */
uint64_t ct_thread_wait_time(const struct ct_thread *thread);

/* Its ct_wait() gives -ECANCELED after `timeout` with no progress, and always from `latest`. */
void ct_thread_cancel_waits(struct ct_thread *thread, uint64_t timeout, uint64_t latest);

/* Call it during long work, so that shutdown does not take the thread for stalled or hung. */
void ct_thread_note_progress(void);
uint64_t ct_thread_progress(const struct ct_thread *thread);
