#include "async_sink/worker.h"

#include "base/time.h"
#include "base/wake_fd.h"

/* This plus the drain's period must stay below 100 ms, the most that a killed program may lose. */
#define FLUSH_PERIOD (60 * CT_MS)
/* How often the sink's serve() is called while blocks keep the worker busy. */
#define SERVE_PERIOD (10 * CT_MS)

void ct_worker_wake(struct ct_worker *worker)
{
    if (worker->asleep)
        ct_wake(worker->wake_fd);
    worker->asleep = false;
}

static void set_failure(struct ct_worker *worker, int code)
{
    pthread_mutex_lock(&worker->mutex);
    worker->failure = code;
    worker->error = worker->sink_error;
    pthread_mutex_unlock(&worker->mutex);
}

/*
 * Takes the result of a call to the sink. A sink that has failed is stopped, and gets nothing until
 * the next window. If the stop fails too, that gets a message only if it has another cause.
 */
static void check(struct ct_worker *worker, int code)
{
    if (code == 0)
        return;

    struct ct_error stop_error;
    int stop_code = worker->open ? ct_sink_stop(worker->sink, ct_now(), &stop_error) : 0;

    worker->open = false;
    if (!worker->quiet) {
        ct_message("%s; this output has stopped", worker->sink_error.text);
        if (stop_code && stop_code != code)
            ct_message("%s", stop_error.text);
    }
    set_failure(worker, code);
}

static void stop_sink(struct ct_worker *worker, uint64_t time)
{
    if (!worker->open)
        return;
    worker->open = worker->dirty = false;
    worker->flush_at = CT_NEVER;
    check(worker, ct_sink_stop(worker->sink, time, &worker->sink_error));
}

static void deliver_block(struct ct_worker *worker, const struct ct_event_block *block)
{
    if (block->starts) {
        set_failure(worker, 0);
        worker->open = true;
        check(worker, ct_sink_start(worker->sink, &block->window, &worker->sink_error));
    }
    if (worker->open && block->count) {
        if (worker->flush_at == CT_NEVER)
            worker->flush_at = ct_now() + FLUSH_PERIOD;
        worker->dirty = true;
        check(worker,
              ct_sink_write(worker->sink, block->events, block->count, &worker->sink_error));
    }
    if (block->stops)
        stop_sink(worker, block->stop_time);
}

/*
 * If events came, the timer is set again. While they keep coming, the worker thus wakes by itself
 * to fetch and flush them, and the producer need not wake it.
 */
static void flush(struct ct_worker *worker, uint64_t now)
{
    worker->flush_at = worker->dirty ? now + FLUSH_PERIOD : CT_NEVER;
    worker->dirty = false;
    if (worker->open)
        check(worker, ct_sink_flush(worker->sink, &worker->sink_error));
}

static void serve(struct ct_worker *worker, bool then_sleep)
{
    struct ct_poll_set interest = {.deadline = CT_NEVER};
    struct pollfd fds[CT_WAIT_MAX + 1] = {{.fd = worker->wake_fd, .events = POLLIN}};

    ct_sink_serve(worker->sink, &interest);
    worker->serve_at = ct_now() + SERVE_PERIOD;
    worker->behind = interest.behind;
    if (!then_sleep || worker->behind)
        return;
    for (size_t i = 0; i < interest.count; i++)
        fds[1 + i] = interest.fds[i];
    ct_idle(fds, 1 + interest.count, CT_MIN(interest.deadline, worker->flush_at), NULL);
    if (fds[0].revents)
        ct_wake_fd_clear(worker->wake_fd);
}

/* Delivers one block, flushes, or sleeps. The caller's hold on the mutex is released meanwhile. */
static void step(struct ct_worker *worker)
{
    uint64_t wanted = worker->flushes_wanted;
    bool flush_requested = wanted > worker->flushes_done &&
                           worker->queue.finished >= worker->flush_after && !worker->behind;
    struct ct_event_block *block = flush_requested ? NULL : ct_event_queue_take(&worker->queue);
    bool queue_empty = !worker->queue.first;
    bool sleep = !flush_requested && !block && ct_now() < worker->flush_at;

    worker->asleep = sleep;
    worker->has_timer = worker->flush_at != CT_NEVER;
    pthread_mutex_unlock(&worker->mutex);
    if (block) {
        deliver_block(worker, block);
        ct_thread_note_progress();
    }
    /* Before the flush, which then includes what serve() writes, and to update `behind`. */
    if (flush_requested)
        serve(worker, false);

    uint64_t now = ct_now();

    /* A flush that is due waits a little for the blocks still queued, so as to include them. */
    if (flush_requested || (!sleep && now - (queue_empty ? 0 : SERVE_PERIOD) >= worker->flush_at))
        flush(worker, now);
    if (sleep || (!flush_requested && now >= worker->serve_at))
        serve(worker, sleep);
    pthread_mutex_lock(&worker->mutex);
    worker->asleep = false;
    if (block)
        ct_event_queue_finish(&worker->queue, block);
    if (flush_requested && !worker->behind)
        worker->flushes_done = wanted;
    pthread_cond_broadcast(&worker->changed);
}

void ct_worker_run(void *argument)
{
    struct ct_worker *worker = argument;

    worker->flush_at = CT_NEVER;
    pthread_mutex_lock(&worker->mutex);
    while (!worker->closing || worker->queue.first)
        step(worker);
    pthread_mutex_unlock(&worker->mutex);
    stop_sink(worker, ct_now());
    ct_sink_close(worker->sink);
}
