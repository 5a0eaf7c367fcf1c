/* Those who get the process's events over the control socket. Each is a guest with its own
 * async_sink.
 */
#ifndef CT_RUNTIME_CONTROL_SUBSCRIBERS_H
#define CT_RUNTIME_CONTROL_SUBSCRIBERS_H

#include "async_sink/async_sink.h"
#include "base/file.h"

#define CT_SUBSCRIBERS_MAX 8

struct ct_session;

struct ct_subscriber {
    struct ct_async_sink *async_sink; /* NULL if the place is free */
    struct ct_file *file;
    bool attached; /* it is on the switchboard */
};

struct ct_subscribers {
    pthread_mutex_t mutex; /* to change a `async_sink`, and for other threads to use one */
    struct ct_subscriber items[CT_SUBSCRIBERS_MAX];
};

/* These four are for whichever thread serves the socket. `fd` stays the caller's. */
int ct_subscriber_new(struct ct_session *session, int fd, struct ct_subscriber **subscriber,
                      struct ct_error *error);

/* Begins its window. False if memory is short. */
bool ct_subscriber_attach(struct ct_session *session, struct ct_subscriber *subscriber);

/* Completes its window, which goes out at the peer's own pace. */
void ct_subscriber_detach(struct ct_session *session, struct ct_subscriber *subscriber);

void ct_subscriber_free(struct ct_session *session, struct ct_subscriber *subscriber);

/* From any thread: waits until what is queued has been sent, but not for a peer that lags. */
void ct_subscribers_flush(struct ct_subscribers *subscribers);

/* After the switchboard is shut. They finish in the background from the one call to the other. */
void ct_subscribers_begin_closing(struct ct_subscribers *subscribers);
void ct_subscribers_close(struct ct_subscribers *subscribers);

#endif
