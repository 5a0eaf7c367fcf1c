#include "async_sink/worker.h"

#include "base/descriptor.h"
#include "base/time.h"

/* With the drain's own delay, a killed program loses less than 100 ms. */
#define FLUSH_PERIOD (60 * CT_MS)
#define SERVE_PERIOD (10 * CT_MS)

/* The thread's own state. */
struct run {
    struct ct_worker *worker;
    bool open;   /* the sink is inside a window */
    bool behind; /* as it last said */
    bool dirty;  /* it has had events since the last flush */
    uint64_t flush_at;
    uint64_t serve_at;
    struct ct_error error;
};

void ct_worker_wake(struct ct_worker *worker)
{
    if (worker->asleep)
        ct_wake(worker->bell);
    worker->asleep = false;
}

static void set_failure(struct run *run, int code)
{
    pthread_mutex_lock(&run->worker->mutex);
    run->worker->failure = code;
    run->worker->error = run->error;
    pthread_mutex_unlock(&run->worker->mutex);
}

/* A sink that fails is stopped, with one message, and gets nothing until the next window. */
static void check(struct run *run, int code)
{
    struct ct_error ignored;

    if (code == 0)
        return;
    if (run->open)
        ct_sink_stop(run->worker->sink, ct_now(), &ignored);
    run->open = false;
    if (!run->worker->quiet)
        ct_message("%s; this output has stopped", run->error.text);
    set_failure(run, code);
}

static void deliver(struct run *run, const struct ct_event_block *block)
{
    struct ct_sink *sink = run->worker->sink;

    if (block->starts) {
        set_failure(run, 0);
        run->open = true;
        check(run, ct_sink_start(sink, &block->window, &run->error));
    }
    if (run->open && block->count) {
        if (run->flush_at == CT_NEVER)
            run->flush_at = ct_now() + FLUSH_PERIOD;
        run->dirty = true;
        check(run, ct_sink_write(sink, block->events, block->count, &run->error));
    }
    if (run->open && block->stops) {
        run->open = run->dirty = false;
        run->flush_at = CT_NEVER;
        check(run, ct_sink_stop(sink, block->stop_time, &run->error));
    }
}

/* While events keep coming, one timer serves to fetch and flush them, and the drain need not ring.
 */
static void flush(struct run *run, uint64_t now)
{
    run->flush_at = run->dirty ? now + FLUSH_PERIOD : CT_NEVER;
    run->dirty = false;
    if (run->open)
        check(run, ct_sink_flush(run->worker->sink, &run->error));
}

static void serve(struct run *run, bool then_sleep)
{
    struct ct_poll_set interest = {.deadline = CT_NEVER};
    struct pollfd fds[CT_WAIT_MAX + 1] = {{.fd = run->worker->bell, .events = POLLIN}};

    ct_sink_serve(run->worker->sink, &interest);
    run->serve_at = ct_now() + SERVE_PERIOD;
    run->behind = interest.behind;
    if (!then_sleep || run->behind)
        return;
    for (size_t i = 0; i < interest.count; i++)
        fds[1 + i] = interest.fds[i];
    ct_idle(fds, 1 + interest.count, CT_MIN(interest.deadline, run->flush_at), NULL);
    if (fds[0].revents)
        ct_wake_fd_clear(run->worker->bell);
}

/* Entered and left with the mutex held. Does one block, one flush or one sleep. */
static void step(struct run *run)
{
    struct ct_worker *worker = run->worker;
    uint64_t wanted = worker->flushes_wanted;
    bool asked = wanted > worker->flushes_done && worker->queue.finished >= worker->flush_after &&
                 !run->behind;
    struct ct_event_block *block = asked ? NULL : ct_event_queue_take(&worker->queue);
    bool last = !worker->queue.first;
    bool sleep = !asked && !block && ct_now() < run->flush_at;

    worker->asleep = sleep;
    worker->has_alarm = run->flush_at != CT_NEVER;
    pthread_mutex_unlock(&worker->mutex);
    if (block) {
        deliver(run, block);
        ct_thread_note_progress();
    }
    if (asked)
        serve(run, false); /* to learn whether it is behind, and to flush what this writes */

    uint64_t now = ct_now();

    if (asked || (!sleep && now - (last ? 0 : SERVE_PERIOD) >= run->flush_at))
        flush(run, now);
    if (sleep || (!asked && now >= run->serve_at))
        serve(run, sleep);
    pthread_mutex_lock(&worker->mutex);
    worker->asleep = false;
    if (block)
        ct_event_queue_finish(&worker->queue, block);
    if (asked && !run->behind)
        worker->flushes_done = wanted;
    pthread_cond_broadcast(&worker->changed);
}

void ct_worker_run(void *argument)
{
    struct ct_worker *worker = argument;
    struct run run = {.worker = worker, .flush_at = CT_NEVER};

    pthread_mutex_lock(&worker->mutex);
    while (!worker->closing || worker->queue.first)
        step(&run);
    pthread_mutex_unlock(&worker->mutex);
    if (run.open)
        ct_sink_stop(worker->sink, ct_now(), &run.error);
    ct_sink_close(worker->sink);
}
