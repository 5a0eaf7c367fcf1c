#include "runtime/subscribers.h"

#include "collect/drain_thread.h"
#include "formats/ctrace/ctrace.h"

#define FLUSH_TIMEOUT (100 * CT_MS)

void ct_subscribers_init(struct ct_subscribers *list, struct ct_dispatcher *dispatcher)
{
    list->dispatcher = dispatcher;
    pthread_mutex_init(&list->mutex, NULL);
    for (size_t i = 0; i < CT_SUBSCRIBERS_MAX; i++)
        list->items[i].list = list;
}

static void set_async_sink(struct ct_subscriber *subscriber, struct ct_async_sink *async_sink)
{
    pthread_mutex_lock(&subscriber->list->mutex);
    subscriber->async_sink = async_sink;
    pthread_mutex_unlock(&subscriber->list->mutex);
}

static int open_async_sink(struct ct_subscriber *subscriber, struct ct_error *error)
{
    struct ct_async_sink_options options =
        ct_dispatcher_sink_options(subscriber->list->dispatcher, "a subscriber");
    struct ct_sink *sink = ct_ctrace_sink(subscriber->file);
    struct ct_async_sink *async_sink = NULL;

    options.quiet = true;
    options.file = subscriber->file;

    int code = sink ? ct_async_sink_new(&async_sink, sink, &options, error) : CT_FAIL_MEMORY(error);

    set_async_sink(subscriber, async_sink);
    return code;
}

int ct_subscriber_new(struct ct_subscribers *list, int fd, struct ct_subscriber **subscriber,
                      struct ct_error *error)
{
    struct ct_subscriber *slot = list->items;

    while (slot->async_sink)
        if (++slot == list->items + CT_SUBSCRIBERS_MAX)
            return CT_FAIL(error, EBUSY, "it has %d subscribers, which is the most",
                           CT_SUBSCRIBERS_MAX);

    int code = ct_file_borrow(&slot->file, fd, "the control socket", error);

    if (code == 0 && (code = open_async_sink(slot, error)))
        ct_file_free(slot->file);
    *subscriber = code ? NULL : slot;
    return code;
}

static void attach_or_detach(struct ct_drain *drain, void *argument)
{
    struct ct_subscriber *subscriber = argument;
    struct ct_dispatcher *dispatcher = subscriber->list->dispatcher;
    struct ct_chunk_sink *sink = ct_async_sink_input(subscriber->async_sink);

    (void)drain;
    if (subscriber->attached) {
        ct_dispatcher_remove(dispatcher, sink);
        subscriber->attached = false;
    } else {
        subscriber->attached =
            ct_dispatcher_add(dispatcher, sink, subscriber->async_sink, CT_ROLE_SUBSCRIBER);
    }
    ct_dispatcher_set(dispatcher, dispatcher->on);
}

bool ct_subscriber_set_attached(struct ct_subscriber *subscriber, bool attached)
{
    if (subscriber->attached != attached)
        ct_drain_thread_run(attach_or_detach, subscriber);
    return subscriber->attached == attached;
}

static void free_slot(struct ct_subscriber *subscriber)
{
    struct ct_async_sink *async_sink = subscriber->async_sink;

    set_async_sink(subscriber, NULL);
    if (async_sink && ct_async_sink_close(async_sink))
        ct_file_free(subscriber->file);
}

void ct_subscriber_free(struct ct_subscriber *subscriber)
{
    ct_subscriber_set_attached(subscriber, false);
    free_slot(subscriber);
}

void ct_subscribers_flush(struct ct_subscribers *list)
{
    pthread_mutex_lock(&list->mutex);
    for (size_t i = 0; i < CT_SUBSCRIBERS_MAX; i++)
        if (list->items[i].async_sink)
            ct_async_sink_wait(list->items[i].async_sink, FLUSH_TIMEOUT, CT_IGNORE_ERROR);
    pthread_mutex_unlock(&list->mutex);
}

void ct_subscribers_begin_closing(struct ct_subscribers *list)
{
    for (size_t i = 0; i < CT_SUBSCRIBERS_MAX; i++)
        if (list->items[i].async_sink)
            ct_async_sink_begin_closing(list->items[i].async_sink);
}

void ct_subscribers_close(struct ct_subscribers *list)
{
    for (size_t i = 0; i < CT_SUBSCRIBERS_MAX; i++)
        free_slot(&list->items[i]);
    pthread_mutex_destroy(&list->mutex);
}
