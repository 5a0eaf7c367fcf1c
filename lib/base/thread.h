/* The library's own threads: ordinary priority, off the real-time cores, deaf to signals. */
#ifndef CT_BASE_THREAD_H
#define CT_BASE_THREAD_H

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

struct ct_thread {
    pthread_t handle;
    int hurry_bell;
    uint64_t give_up_at;    /* atomic; see ct_thread_cancel_waits_at() */
    uint64_t waiting_since; /* atomic; when the present ct_wait() began, or 0 */
    uint64_t work_done;     /* atomic; see ct_thread_note_progress() */
    uint64_t patience;      /* atomic, like the next; see ct_thread_cancel_waits_if_stalled() */
    uint64_t latest;
    bool gave_up;
    bool idle; /* atomic; in ct_idle() */
    void (*run)(void *);
    void *argument;
    char name[16];
};

int ct_thread_start(struct ct_thread *thread, const char *name, void (*run)(void *), void *argument,
                    struct ct_error *error);

/* False if it is still running at `deadline`. */
bool ct_thread_join(struct ct_thread *thread, uint64_t deadline);

/* From `deadline` on, every ct_wait() of that thread fails. */
void ct_thread_cancel_waits_at(struct ct_thread *thread, uint64_t deadline);

/* The same from `patience` after now or its last sign of life, but from `latest` in any case. */
void ct_thread_cancel_waits_if_stalled(struct ct_thread *thread, uint64_t patience,
                                       uint64_t latest);

/* How long the thread has been in its present ct_wait(), or 0. */
uint64_t ct_thread_waited(const struct ct_thread *thread);

/* A sign of life during a long call, so that shutdown does not take the caller for hung. */
void ct_thread_note_progress(void);
uint64_t ct_thread_progress(const struct ct_thread *thread);

/* The library thread that is calling, or NULL on any other. */
struct ct_thread *ct_thread_self(void);

/* How many are running. The second is for the child of a fork, which has none. */
unsigned ct_thread_count(void);
void ct_threads_forget(void);

#define CT_LOST_DESCRIPTORS_MESSAGE                                                                \
    "the program has closed the library's descriptors, so tracing has ended for good"

/* Whether that is so, which it says once. Such a thread never returns from ct_idle(). */
bool ct_thread_lost_descriptors(const struct ct_thread *thread);
void ct_thread_wait_until_idle(const struct ct_thread *thread);

#define CT_WAIT_MAX 16

/*
 * Poll until `deadline`. All waiting for a peer goes through here, so that shutdown can end it and
 * the drain can tell a stalled output from a busy one. Returns how many are ready, 0 at the
 * deadline, -ECANCELED when the thread has to give up, or -EINTR.
 */
int ct_wait(struct pollfd *fds, size_t count, uint64_t deadline);

/* A plain ppoll with a deadline, for a thread that is idle. `signals` may be NULL. */
int ct_idle(struct pollfd *fds, size_t count, uint64_t deadline, const sigset_t *signals);

/* Condition variables that count in CLOCK_MONOTONIC. The wait is false at the deadline. */
void ct_condition_init(pthread_cond_t *condition);
bool ct_condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, uint64_t deadline);

#endif
