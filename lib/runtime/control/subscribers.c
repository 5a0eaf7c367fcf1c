#include "runtime/control/subscribers.h"

#include "collect/drain_thread.h"
#include "formats/ctrace/ctrace.h"
#include "runtime/session.h"

#define BUFFER_MIN (256 * CT_KIB)
#define FLUSH_PATIENCE (100 * CT_MS)

struct visit {
    struct ct_dispatcher *dispatcher;
    struct ct_subscriber *subscriber;
};

static void set_relay(struct ct_subscribers *all, struct ct_subscriber *one,
                      struct ct_async_sink *async_sink)
{
    pthread_mutex_lock(&all->mutex);
    one->async_sink = async_sink;
    pthread_mutex_unlock(&all->mutex);
}

/* A program that locks its memory may have little allowance left; a short queue is better than
 * none. */
static int make_relay(struct ct_session *session, struct ct_file *file,
                      struct ct_async_sink **async_sink, struct ct_error *error)
{
    struct ct_async_sink_options options = ct_session_async_sink_options(session, "a subscriber");

    for (options.quiet = true;; options.bytes /= 2) {
        struct ct_sink *sink = ct_ctrace_sink(file);
        int code =
            sink ? ct_async_sink_new(async_sink, sink, &options, error) : CT_FAIL_MEMORY(error);

        if ((code != -ENOMEM && code != -EAGAIN) || options.bytes / 2 < BUFFER_MIN)
            return code;
    }
}

int ct_subscriber_new(struct ct_session *session, int fd, struct ct_subscriber **subscriber,
                      struct ct_error *error)
{
    struct ct_subscriber *place = session->subscribers.items;
    struct ct_async_sink *async_sink = NULL;

    while (place->async_sink)
        if (++place == session->subscribers.items + CT_SUBSCRIBERS_MAX)
            return CT_FAIL(error, EBUSY, "it has %d subscribers, which is the most",
                           CT_SUBSCRIBERS_MAX);

    int code = ct_file_borrow(&place->file, fd, "the control socket", error);

    if (code)
        return code;
    if ((code = make_relay(session, place->file, &async_sink, error))) {
        ct_file_free(place->file);
        return code;
    }
    set_relay(&session->subscribers, place, async_sink);
    *subscriber = place;
    return 0;
}

static void come(struct ct_drain *drain, void *argument)
{
    const struct visit *visit = argument;

    (void)drain;
    visit->subscriber->attached = ct_dispatcher_add(
        visit->dispatcher, ct_async_sink_input(visit->subscriber->async_sink), CT_ROLE_SUBSCRIBER);
    ct_dispatcher_set(visit->dispatcher, visit->dispatcher->on);
}

static void go(struct ct_drain *drain, void *argument)
{
    const struct visit *visit = argument;

    (void)drain;
    ct_dispatcher_remove(visit->dispatcher, ct_async_sink_input(visit->subscriber->async_sink));
    visit->subscriber->attached = false;
}

bool ct_subscriber_attach(struct ct_session *session, struct ct_subscriber *subscriber)
{
    ct_drain_thread_run(come, &(struct visit){&session->dispatcher, subscriber});
    return subscriber->attached;
}

void ct_subscriber_detach(struct ct_session *session, struct ct_subscriber *subscriber)
{
    if (subscriber->attached)
        ct_drain_thread_run(go, &(struct visit){&session->dispatcher, subscriber});
}

static void release(struct ct_subscribers *all, struct ct_subscriber *one)
{
    struct ct_async_sink *async_sink = one->async_sink;

    set_relay(all, one, NULL);
    if (async_sink && ct_async_sink_close(async_sink))
        ct_file_free(one->file);
}

void ct_subscriber_free(struct ct_session *session, struct ct_subscriber *subscriber)
{
    ct_subscriber_detach(session, subscriber);
    release(&session->subscribers, subscriber);
}

void ct_subscribers_flush(struct ct_subscribers *subscribers)
{
    struct ct_error its_own;

    pthread_mutex_lock(&subscribers->mutex);
    for (size_t i = 0; i < CT_SUBSCRIBERS_MAX; i++)
        if (subscribers->items[i].async_sink)
            ct_async_sink_wait(subscribers->items[i].async_sink, FLUSH_PATIENCE, &its_own);
    pthread_mutex_unlock(&subscribers->mutex);
}

void ct_subscribers_begin_closing(struct ct_subscribers *subscribers)
{
    for (size_t i = 0; i < CT_SUBSCRIBERS_MAX; i++)
        if (subscribers->items[i].async_sink)
            ct_async_sink_begin_closing(subscribers->items[i].async_sink);
}

void ct_subscribers_close(struct ct_subscribers *subscribers)
{
    for (size_t i = 0; i < CT_SUBSCRIBERS_MAX; i++)
        release(subscribers, &subscribers->items[i]);
    pthread_mutex_destroy(&subscribers->mutex);
}
