#include "async_sink/worker.h"

#include "base/descriptor.h"
#include "base/time.h"

/* This plus the drain's period must stay below 100 ms, the most that a killed program may lose. */
#define FLUSH_PERIOD (60 * CT_MS)
/* How often the sink's serve() is called while blocks keep the worker busy. */
#define SERVE_PERIOD (10 * CT_MS)

/* Used by the worker thread alone, and so without the mutex. */
struct worker_state {
    struct ct_worker *worker;
    bool open;   /* the sink is inside a window */
    bool behind; /* from the sink's latest serve(); see struct ct_poll_set */
    bool dirty;  /* the sink has had events since the last flush */
    uint64_t flush_at;
    uint64_t serve_at;
    struct ct_error error;
};

void ct_worker_wake(struct ct_worker *worker)
{
    if (worker->asleep)
        ct_wake(worker->wake_fd);
    worker->asleep = false;
}

static void set_failure(struct worker_state *state, int code)
{
    pthread_mutex_lock(&state->worker->mutex);
    state->worker->failure = code;
    state->worker->error = state->error;
    pthread_mutex_unlock(&state->worker->mutex);
}

/*
 * Takes the result of a call to the sink. A sink that has failed is stopped, and gets nothing until
 * the next window. If the stop fails too, that gets a message only if it has another cause.
 */
static void check(struct worker_state *state, int code)
{
    if (code == 0)
        return;

    struct ct_error stop_error;
    int stop_code = state->open ? ct_sink_stop(state->worker->sink, ct_now(), &stop_error) : 0;

    state->open = false;
    if (!state->worker->quiet) {
        ct_message("%s; this output has stopped", state->error.text);
        if (stop_code && stop_code != code)
            ct_message("%s", stop_error.text);
    }
    set_failure(state, code);
}

static void stop_sink(struct worker_state *state, uint64_t time)
{
    if (!state->open)
        return;
    state->open = state->dirty = false;
    state->flush_at = CT_NEVER;
    check(state, ct_sink_stop(state->worker->sink, time, &state->error));
}

static void deliver_block(struct worker_state *state, const struct ct_event_block *block)
{
    struct ct_sink *sink = state->worker->sink;

    if (block->starts) {
        set_failure(state, 0);
        state->open = true;
        check(state, ct_sink_start(sink, &block->window, &state->error));
    }
    if (state->open && block->count) {
        if (state->flush_at == CT_NEVER)
            state->flush_at = ct_now() + FLUSH_PERIOD;
        state->dirty = true;
        check(state, ct_sink_write(sink, block->events, block->count, &state->error));
    }
    if (block->stops)
        stop_sink(state, block->stop_time);
}

/*
 * If events came, the timer is set again. While they keep coming, the worker thus wakes by itself
 * to fetch and flush them, and the producer need not wake it.
 */
static void flush(struct worker_state *state, uint64_t now)
{
    state->flush_at = state->dirty ? now + FLUSH_PERIOD : CT_NEVER;
    state->dirty = false;
    if (state->open)
        check(state, ct_sink_flush(state->worker->sink, &state->error));
}

static void serve(struct worker_state *state, bool then_sleep)
{
    struct ct_poll_set interest = {.deadline = CT_NEVER};
    struct pollfd fds[CT_WAIT_MAX + 1] = {{.fd = state->worker->wake_fd, .events = POLLIN}};

    ct_sink_serve(state->worker->sink, &interest);
    state->serve_at = ct_now() + SERVE_PERIOD;
    state->behind = interest.behind;
    if (!then_sleep || state->behind)
        return;
    for (size_t i = 0; i < interest.count; i++)
        fds[1 + i] = interest.fds[i];
    ct_idle(fds, 1 + interest.count, CT_MIN(interest.deadline, state->flush_at), NULL);
    if (fds[0].revents)
        ct_wake_fd_clear(state->worker->wake_fd);
}

/*
 * Delivers one block, does one flush, or sleeps once. The caller holds the mutex, which is released
 * during that work.
 */
static void step(struct worker_state *state)
{
    struct ct_worker *worker = state->worker;
    uint64_t wanted = worker->flushes_wanted;
    bool flush_requested = wanted > worker->flushes_done &&
                           worker->queue.finished >= worker->flush_after && !state->behind;
    struct ct_event_block *block = flush_requested ? NULL : ct_event_queue_take(&worker->queue);
    bool queue_empty = !worker->queue.first;
    bool sleep = !flush_requested && !block && ct_now() < state->flush_at;

    worker->asleep = sleep;
    worker->has_timer = state->flush_at != CT_NEVER;
    pthread_mutex_unlock(&worker->mutex);
    if (block) {
        deliver_block(state, block);
        ct_thread_note_progress();
    }
    /* Before the flush, which then includes what serve() writes, and to update `behind`. */
    if (flush_requested)
        serve(state, false);

    uint64_t now = ct_now();

    /* A flush that is due waits a little for the blocks still queued, so as to include them. */
    if (flush_requested || (!sleep && now - (queue_empty ? 0 : SERVE_PERIOD) >= state->flush_at))
        flush(state, now);
    if (sleep || (!flush_requested && now >= state->serve_at))
        serve(state, sleep);
    pthread_mutex_lock(&worker->mutex);
    worker->asleep = false;
    if (block)
        ct_event_queue_finish(&worker->queue, block);
    if (flush_requested && !state->behind)
        worker->flushes_done = wanted;
    pthread_cond_broadcast(&worker->changed);
}

void ct_worker_run(void *argument)
{
    struct ct_worker *worker = argument;
    struct worker_state state = {.worker = worker, .flush_at = CT_NEVER};

    pthread_mutex_lock(&worker->mutex);
    while (!worker->closing || worker->queue.first)
        step(&state);
    pthread_mutex_unlock(&worker->mutex);
    stop_sink(&state, ct_now());
    ct_sink_close(worker->sink);
}
