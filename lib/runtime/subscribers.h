/* The peers that get the process's events over the control socket, each through an async sink. */
#pragma once

#include <pthread.h>

#include "base/file.h"
#include "runtime/dispatcher.h"

#define CT_SUBSCRIBERS_MAX 8

struct ct_subscriber {
    struct ct_subscribers *list;
    struct ct_async_sink *async_sink; /* NULL if the slot is free */
    struct ct_file *file;
    bool attached; /* it is one of the dispatcher's destinations */
};

struct ct_subscribers {
    struct ct_dispatcher *dispatcher;
    pthread_mutex_t mutex; /* held to change an `async_sink`, and by other threads to use one */
    struct ct_subscriber items[CT_SUBSCRIBERS_MAX];
};

void ct_subscribers_init(struct ct_subscribers *list, struct ct_dispatcher *dispatcher);

/* This and the next two are for the thread that serves the socket. `fd` stays the caller's. */
int ct_subscriber_new(struct ct_subscribers *list, int fd, struct ct_subscriber **subscriber,
                      struct ct_error *error);

/* Begins or completes its window, without waiting for the peer. False if memory is short. */
bool ct_subscriber_set_attached(struct ct_subscriber *subscriber, bool attached);

void ct_subscriber_free(struct ct_subscriber *subscriber);

/* From any thread: waits until what is queued has been sent, but not for a peer that lags. */
void ct_subscribers_flush(struct ct_subscribers *list);

/* After ct_dispatcher_stop(). Between the two calls they finish in the background. */
void ct_subscribers_begin_closing(struct ct_subscribers *list);
void ct_subscribers_close(struct ct_subscribers *list);
