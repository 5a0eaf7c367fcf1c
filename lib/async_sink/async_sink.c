#include "async_sink/async_sink.h"

#include <inttypes.h>

#include "async_sink/repacker.h"
#include "async_sink/worker.h"
#include "base/text.h"
#include "base/wake_fd.h"

#define POLL_PERIOD (2 * CT_MS)
#define PEER_WAIT_MAX (50 * CT_MS)     /* the drain waits this long for a slow peer */
#define BUSY_WAIT_MAX (500 * CT_MS)    /* and this long for a busy worker to make progress */
#define CLOSE_WAIT_MAX (5 * CT_SECOND) /* a closing worker waits this long for a slow peer */
#define HANG_TIMEOUT (10 * CT_SECOND)  /* a worker with no progress for this long is hung */

struct ct_async_sink {
    struct ct_chunk_sink input;
    struct ct_worker worker;
    struct ct_async_sink_options options;
    char name[256];
    /* Only the drain thread uses the rest. */
    struct ct_repacker repacker;
    struct ct_queue_item *stop; /* made at the start, so that it cannot fail; or NULL */
    bool aborted;        /* the window was cut short or skipped, for lack of memory or room */
    struct ct_loss lost; /* since then */
    uint64_t sequence;   /* for the repacker's chunks */
    uint64_t window_bytes;
    uint64_t waited_on_peer; /* ns, since the queue was last half empty */
};

/* Tells a worker that makes progress from one that waits for its peer, or hangs. */
struct stall_timer {
    uint64_t progress; /* the thread's count, when last checked */
    uint64_t stalled;  /* ns since that count last changed */
    uint64_t on_peer;  /* ns that the worker has been seen waiting for its peer */
};

static struct ct_async_sink *async_sink_of(struct ct_chunk_sink *sink)
{
    return CT_CONTAINER(sink, struct ct_async_sink, input);
}

/* Waits on `changed` for up to POLL_PERIOD, and updates the timer. The caller holds the mutex. */
static void wait_for_worker(struct ct_worker *worker, struct stall_timer *timer)
{
    uint64_t before = ct_now();

    ct_worker_wake(worker);

    struct timespec until = ct_timespec(before + POLL_PERIOD);

    pthread_cond_timedwait(&worker->changed, &worker->mutex, &until);

    /* Do not count time in which this thread was not running either, as under SIGSTOP. */
    uint64_t now = ct_now();
    uint64_t passed = CT_MIN(now - before, 10 * POLL_PERIOD);

    if (ct_thread_wait_time(&worker->thread))
        timer->on_peer += passed;

    uint64_t progress = ct_thread_progress(&worker->thread);

    timer->stalled = timer->progress == progress ? timer->stalled + passed : 0;
    timer->progress = progress;
}

/*
 * Lets the drain wait while the queue is full and the worker is only busy. The threads' rings
 * buffer new events meanwhile, so a short burst is not lost. Returns how many bytes are queued
 * then.
 */
static size_t wait_for_room(struct ct_async_sink *async, bool may_wait)
{
    const struct ct_async_sink_options *options = &async->options;
    struct ct_worker *worker = &async->worker;
    struct stall_timer timer = {.on_peer = async->waited_on_peer};

    pthread_mutex_lock(&worker->mutex);
    while (may_wait && worker->queue.bytes >= options->bytes && timer.on_peer < PEER_WAIT_MAX &&
           timer.stalled <= BUSY_WAIT_MAX && options->may_wait &&
           options->may_wait(options->context))
        wait_for_worker(worker, &timer);

    size_t queued = worker->queue.bytes;

    pthread_mutex_unlock(&worker->mutex);
    async->waited_on_peer = queued <= options->bytes / 2 ? 0 : timer.on_peer;
    return queued;
}

/* A wake-up for each chunk would cost more than some outputs' work, so most wait for a flush. */
static void enqueue(struct ct_async_sink *async, struct ct_queue_item *item)
{
    struct ct_worker *worker = &async->worker;

    pthread_mutex_lock(&worker->mutex);
    ct_chunk_queue_put(&worker->queue, item);
    if (!item->chunk || worker->queue.bytes > async->options.bytes / 16)
        ct_worker_wake(worker);
    pthread_mutex_unlock(&worker->mutex);
}

static void wake_if_queued(struct ct_worker *worker)
{
    pthread_mutex_lock(&worker->mutex);
    if (worker->queue.first)
        ct_worker_wake(worker);
    pthread_mutex_unlock(&worker->mutex);
}

static void enqueue_stop(struct ct_async_sink *async, uint64_t time)
{
    if (!async->stop)
        return;
    *async->stop = (struct ct_queue_item){
        .kind = CT_ITEM_STOP, .stop_time = time, .is_cut_short = async->aborted};
    enqueue(async, async->stop);
    async->stop = NULL;
}

/* Memory has run out: this output's window ends here, and the rest of it is discarded. */
static void abort_window(struct ct_async_sink *async)
{
    async->aborted = true;
    enqueue_stop(async, ct_now());
}

static void enqueue_chunk(struct ct_async_sink *async, struct ct_chunk *chunk,
                          enum ct_item_kind kind)
{
    struct ct_queue_item *item = async->stop ? ct_alloc(sizeof *item) : NULL;

    if (!item) {
        ct_loss_add(&async->lost, chunk->counts.content);
        abort_window(async);
        return;
    }
    *item = (struct ct_queue_item){.kind = kind, .chunk = ct_chunk_ref(chunk)};
    async->window_bytes += chunk->counts.events ? chunk->size : 0;
    enqueue(async, item);
}

static void take_repacked(void *context, const struct ct_packed_chunk *packed)
{
    struct ct_async_sink *async = context;
    struct ct_chunk *chunk = ct_chunk_new(packed, async->sequence);

    if (chunk)
        enqueue_chunk(async, chunk, CT_ITEM_CHUNK);
    else
        abort_window(async);
    ct_chunk_unref(chunk);
}

/* Starts dropping events when the queue is full, and stops when it is half empty again. */
static void update_filter(struct ct_async_sink *async, const struct ct_stream_point *point)
{
    struct ct_repacker *repacker = &async->repacker;
    size_t queued = wait_for_room(async, !repacker->filter.full);

    if (queued >= async->options.bytes) {
        ct_repacker_activate(repacker, point);
        repacker->filter.full = true;
    } else if (repacker->filter.full && queued <= async->options.bytes / 2) {
        ct_drop_filter_resume(&repacker->filter);
    }
    if (repacker->failed)
        abort_window(async);
}

static void start_window(struct ct_async_sink *async, const struct ct_window *window,
                         uint64_t viewer)
{
    /* A start may exceed the queue's size, but only up to twice that. */
    bool has_room = wait_for_room(async, true) < 2 * async->options.bytes;
    struct ct_queue_item *item = has_room ? ct_alloc(sizeof *item + sizeof *item->start) : NULL;

    async->stop = item ? ct_alloc(sizeof *async->stop) : NULL;
    async->aborted = !async->stop;
    async->window_bytes = 0;
    if (async->aborted) {
        ct_free(item);
        return;
    }
    item->kind = CT_ITEM_START;
    *item->start = (struct ct_window_start){*window, viewer, async->lost};
    async->lost = (struct ct_loss){0};
    enqueue(async, item);
}

static void async_start(struct ct_chunk_sink *sink, const struct ct_stream_point *point)
{
    struct ct_async_sink *async = async_sink_of(sink);

    async->sequence = point->sequence;
    start_window(async, &point->window, 0);
    ct_repacker_start(&async->repacker, &point->window, point->state);
    if (async->options.takes_events)
        ct_repacker_activate(&async->repacker, point);
    update_filter(async, point);
    wake_if_queued(&async->worker);
}

static void enqueue_past(void *async, struct ct_chunk *chunk)
{
    enqueue_chunk(async, chunk, CT_ITEM_PAST_CHUNK);
}

void ct_async_sink_replay(struct ct_async_sink *async, const struct ct_history *history,
                          const struct ct_stream_point *point, uint64_t viewer)
{
    struct ct_window window = point->window;
    bool has_past = ct_history_window(history, &window);

    async->sequence = point->sequence;
    start_window(async, &window, viewer);
    ct_repacker_start(&async->repacker, &window, has_past ? NULL : point->state);
    ct_history_replay(history, enqueue_past, async);
    update_filter(async, point);
    wake_if_queued(&async->worker);
}

static void async_write(struct ct_chunk_sink *sink, struct ct_chunk *const *chunks, size_t count,
                        const struct ct_stream_point *point)
{
    struct ct_async_sink *async = async_sink_of(sink);
    struct ct_repacker *repacker = &async->repacker;

    if (point->after_gap)
        abort_window(async);
    for (size_t i = 0; i < count; i++) {
        async->sequence = chunks[i]->sequence;
        if (repacker->active && async->stop)
            ct_repacker_put_chunk(repacker, chunks[i]);
        else
            enqueue_chunk(async, chunks[i], CT_ITEM_CHUNK);
    }
    if (!async->stop)
        return;
    update_filter(async, point);
    if (!repacker->filter.full)
        ct_encoder_flush(&repacker->encoder);
    repacker->active = !ct_drop_filter_is_idle(&repacker->filter);
    if (point->flush)
        wake_if_queued(&async->worker);
}

void ct_async_sink_put(struct ct_async_sink *async, const struct ct_event *event)
{
    struct ct_repacker *repacker = &async->repacker;

    if (!async->stop)
        return;
    if (event->kind != CT_PROGRESS)
        ct_repacker_put(repacker, event);
    update_filter(async, NULL); /* it is active, and so needs no point */
    if (event->kind == CT_PROGRESS && !repacker->filter.full) {
        ct_encoder_flush(&repacker->encoder);
        wake_if_queued(&async->worker);
    }
}

static void async_stop(struct ct_chunk_sink *sink, const struct ct_stream_point *point,
                       uint64_t time)
{
    struct ct_async_sink *async = async_sink_of(sink);
    const struct ct_loss *loss = &async->repacker.filter.total;

    if (async->stop)
        ct_repacker_stop(&async->repacker, point, time);
    async->aborted |= async->repacker.failed;
    enqueue_stop(async, time);
    if (async->options.quiet)
        return;
    if (async->aborted)
        ct_message("%s had no room, and lost the rest of this trace", async->name);
    else if (!ct_loss_is_empty(*loss))
        ct_message("%s did not keep up, and lost %" PRIu64 " spans and %" PRIu64 " other events",
                   async->name, loss->spans, loss->events);
}

struct ct_async_sink_status ct_async_sink_status(struct ct_async_sink *async)
{
    struct ct_worker *worker = &async->worker;

    pthread_mutex_lock(&worker->mutex);

    struct ct_async_sink_status status = {async->window_bytes, worker->queue.past_bytes,
                                          worker->viewer, worker->failure || async->aborted};

    pthread_mutex_unlock(&worker->mutex);
    return status;
}

static void destroy(struct ct_async_sink *async)
{
    ct_fd_close(&async->worker.wake_fd);
    ct_free(async->stop);
    ct_repacker_free(&async->repacker);
    pthread_cond_destroy(&async->worker.changed);
    pthread_mutex_destroy(&async->worker.mutex);
    ct_free(async);
}

static int start_worker(struct ct_async_sink *async, struct ct_error *error)
{
    struct ct_worker *worker = &async->worker;

    pthread_mutex_init(&worker->mutex, NULL);
    ct_condition_init(&worker->changed);
    if ((worker->wake_fd = ct_wake_fd_open()) < 0)
        return CT_FAIL_ERRNO(error, "cannot set up an output");
    if (!ct_delivery_init(&worker->delivery, async->options.chunk_bytes) ||
        !ct_repacker_init(&async->repacker, take_repacked, async))
        return CT_FAIL_MEMORY(error);
    return ct_thread_start(&worker->thread, "cactus-output", ct_worker_run, worker, error);
}

int ct_async_sink_new(struct ct_async_sink **result, struct ct_sink *sink,
                      const struct ct_async_sink_options *options, struct ct_error *error)
{
    static const struct ct_chunk_sink_calls calls = {async_start, async_write, async_stop, NULL};
    struct ct_async_sink *async = ct_alloc(sizeof *async);

    if (!async) {
        ct_sink_close(sink);
        return CT_FAIL_MEMORY(error);
    }
    async->input.calls = &calls;
    async->options = *options;
    async->worker.viewer_of = options->viewer;
    async->worker.viewer = options->viewer ? options->viewer(sink) : 0;
    async->worker.delivery = (struct ct_delivery){.sink = sink,
                                                  .file = options->file,
                                                  .on_failure = options->on_failure,
                                                  .quiet = options->quiet};
    ct_text_set(async->name, sizeof async->name, options->name);

    int code = start_worker(async, error);

    if (code) {
        ct_delivery_close(&async->worker.delivery);
        destroy(async);
        return code;
    }
    *result = async;
    return 0;
}

struct ct_chunk_sink *ct_async_sink_input(struct ct_async_sink *async)
{
    return &async->input;
}

int ct_async_sink_wait(struct ct_async_sink *async, uint64_t timeout, struct ct_error *error)
{
    struct ct_worker *worker = &async->worker;
    int code = 0;

    pthread_mutex_lock(&worker->mutex);

    struct stall_timer timer = {0};
    uint64_t ticket = ++worker->flushes_wanted;

    worker->flush_after = worker->queue.added;
    while (code == 0 && worker->flushes_done < ticket) {
        wait_for_worker(worker, &timer);
        if (timer.stalled > HANG_TIMEOUT || timer.on_peer > timeout)
            code = CT_FAIL(error, ETIMEDOUT, "%s is stalled", async->name);
    }
    if (code == 0 && (code = worker->failure) != 0)
        *error = worker->error;
    pthread_mutex_unlock(&worker->mutex);
    return code;
}

void ct_async_sink_begin_closing(struct ct_async_sink *async)
{
    if (async->worker.closing) /* needs no lock, since only this thread writes it */
        return;
    ct_thread_cancel_waits(&async->worker.thread, CT_PEER_TIMEOUT, ct_now() + CLOSE_WAIT_MAX);
    pthread_mutex_lock(&async->worker.mutex);
    async->worker.closing = true;
    ct_worker_wake(&async->worker);
    pthread_mutex_unlock(&async->worker.mutex);
}

bool ct_async_sink_close(struct ct_async_sink *async)
{
    struct ct_worker *worker = &async->worker;
    uint64_t last_progress = 0;
    uint64_t idle = 0; /* counted in waits, so that time under SIGSTOP is left out */

    ct_async_sink_begin_closing(async);
    while (!ct_thread_join(&worker->thread, ct_now() + 10 * POLL_PERIOD)) {
        uint64_t progress = ct_thread_progress(&worker->thread);

        idle = (progress == last_progress ? idle : 0) + 10 * POLL_PERIOD;
        last_progress = progress;
        if (idle > HANG_TIMEOUT) {
            ct_message("%s hangs, and is left unfinished", async->name);
            pthread_detach(worker->thread.handle);
            return false;
        }
    }
    destroy(async);
    return true;
}
