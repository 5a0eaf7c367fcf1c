#include "async_sink/worker.h"

#include "base/time.h"
#include "base/wake_fd.h"

/* The sink is flushed whenever the queue is empty. While it is not, these are the periods. */
#define FLUSH_PERIOD (60 * CT_MS)
#define SERVE_PERIOD (10 * CT_MS)

void ct_worker_wake(struct ct_worker *worker)
{
    if (worker->asleep)
        ct_wake(worker->wake_fd);
    worker->asleep = false;
}

static uint64_t present_viewer(const struct ct_worker *worker)
{
    return worker->viewer_of ? worker->viewer_of(worker->delivery.sink) : 0;
}

static void deliver(struct ct_worker *worker, const struct ct_queue_item *item)
{
    if (item->chunk) {
        ct_delivery_write(&worker->delivery, item->chunk);
    } else if (item->kind == CT_ITEM_STOP) {
        if (item->is_cut_short)
            ct_delivery_cut_short(&worker->delivery);
        ct_delivery_stop(&worker->delivery, item->stop_time);
    } else if (item->start->viewer == present_viewer(worker)) {
        worker->window_viewer = item->start->viewer;
        ct_delivery_start(&worker->delivery, item->start);
    }
    ct_thread_note_progress();
}

static void flush(struct ct_worker *worker)
{
    ct_delivery_flush(&worker->delivery);
    worker->flush_at = ct_now() + FLUSH_PERIOD;
}

static void serve(struct ct_worker *worker, struct ct_poll_set *interest)
{
    ct_sink_serve(worker->delivery.sink, interest);
    worker->serve_at = ct_now() + SERVE_PERIOD;

    /* The rest of the window was for a viewer that has gone. The next one gets its own. */
    if (present_viewer(worker) != worker->window_viewer)
        ct_delivery_stop(&worker->delivery, ct_now());
}

static void sleep_until_woken(const struct ct_worker *worker, const struct ct_poll_set *interest)
{
    struct pollfd fds[CT_WAIT_MAX + 1] = {{.fd = worker->wake_fd, .events = POLLIN}};

    for (size_t i = 0; i < interest->count; i++)
        fds[1 + i] = interest->fds[i];
    ct_idle(fds, 1 + interest->count, interest->deadline, NULL);
    if (fds[0].revents)
        ct_wake_fd_clear(worker->wake_fd);
}

static void publish(struct ct_worker *worker)
{
    worker->viewer = present_viewer(worker);
    if ((worker->failure = worker->delivery.failure))
        worker->error = worker->delivery.error;
    pthread_cond_broadcast(&worker->changed);
}

static bool flush_is_requested(const struct ct_worker *worker)
{
    return worker->flushes_wanted > worker->flushes_done &&
           worker->queue.finished >= worker->flush_after;
}

/* Delivers one item, or flushes; and then sleeps if there is no more. Takes the mutex held. */
static void step(struct ct_worker *worker)
{
    struct ct_poll_set interest = {.deadline = CT_NEVER};
    const uint64_t wanted = worker->flushes_wanted;
    const bool flush_requested = flush_is_requested(worker);
    struct ct_queue_item *item = flush_requested ? NULL : ct_chunk_queue_take(&worker->queue);

    pthread_mutex_unlock(&worker->mutex);
    if (item)
        deliver(worker, item);
    if (flush_requested || (worker->delivery.dirty && (!item || ct_now() >= worker->flush_at)))
        flush(worker);
    if (!item || ct_now() >= worker->serve_at)
        serve(worker, &interest);
    pthread_mutex_lock(&worker->mutex);
    if (item)
        ct_chunk_queue_finish(&worker->queue, item);
    if (flush_requested)
        worker->flushes_done = wanted;
    publish(worker);
    if (item || worker->queue.first || worker->closing || flush_is_requested(worker))
        return;
    worker->asleep = true;
    pthread_mutex_unlock(&worker->mutex);
    sleep_until_woken(worker, &interest);
    worker->flush_at = ct_now() + FLUSH_PERIOD;
    worker->serve_at = ct_now() + SERVE_PERIOD;
    pthread_mutex_lock(&worker->mutex);
    worker->asleep = false;
}

void ct_worker_run(void *argument)
{
    struct ct_worker *worker = argument;

    pthread_mutex_lock(&worker->mutex);
    while (!worker->closing || worker->queue.first)
        step(worker);
    pthread_mutex_unlock(&worker->mutex);
    ct_delivery_stop(&worker->delivery, ct_now());
    ct_delivery_close(&worker->delivery);
}
