#include "async_sink/async_sink.h"

#include <inttypes.h>

#include "async_sink/drop_filter.h"
#include "async_sink/worker.h"
#include "base/alloc.h"
#include "base/text.h"
#include "base/wake_fd.h"

#define POLL_PERIOD (2 * CT_MS)
#define PEER_WAIT_MAX (50 * CT_MS)     /* the producer waits this long for a slow peer */
#define BLOCK_WAIT_MAX (500 * CT_MS)   /* and this long for a busy worker to finish one block */
#define CLOSE_WAIT_MAX (5 * CT_SECOND) /* a closing worker waits this long for a slow peer */
#define HANG_TIMEOUT (10 * CT_SECOND)  /* a worker with no progress for this long is hung */

/*
 * A write wakes the worker only if more blocks than this are queued; fewer wait for the next flush.
 * A wake-up for each block would cost more than most outputs' own work.
 */
#define WAKE_BLOCKS 16

struct ct_async_sink {
    struct ct_sink sink;
    struct ct_worker worker;
    struct ct_async_sink_options options;
    char name[256];
    /* Only the producer uses the rest. */
    struct ct_drop_filter filter;
    bool open;    /* a window's start has been queued, and its stop has not */
    bool aborted; /* the window was cut short or skipped, for lack of memory or of room */
    uint64_t waited_on_peer; /* ns, since the queue was last half empty */
};

/* Tells a worker that makes progress from one that waits for its peer, or hangs. */
struct stall_timer {
    uint64_t finished; /* the queue's count of finished blocks, when last checked */
    uint64_t stalled;  /* ns since that count last changed */
    uint64_t on_peer;  /* ns that the worker has been seen waiting for its peer */
};

static struct ct_async_sink *async_sink_of(struct ct_sink *sink)
{
    return CT_CONTAINER(sink, struct ct_async_sink, sink);
}

/* Waits on `changed` for up to POLL_PERIOD, and updates the timer. The caller holds the mutex. */
static void wait_for_worker(struct ct_worker *worker, struct stall_timer *timer)
{
    uint64_t before = ct_now();

    ct_worker_wake(worker);

    struct timespec until = ct_timespec(before + POLL_PERIOD);

    pthread_cond_clockwait(&worker->changed, &worker->mutex, CLOCK_MONOTONIC, &until);

    /* Do not count time in which this thread was not running either, as under SIGSTOP. */
    uint64_t now = ct_now();
    uint64_t passed = CT_MIN(now - before, 10 * POLL_PERIOD);

    if (ct_thread_wait_time(&worker->thread))
        timer->on_peer += passed;
    timer->stalled = timer->finished == worker->queue.finished ? timer->stalled + passed : 0;
    timer->finished = worker->queue.finished;
}

static bool is_full(const struct ct_async_sink *async)
{
    return ct_event_queue_length(&async->worker.queue) >= async->worker.queue.limit;
}

/*
 * Lets the producer wait for a worker that is only busy. The threads' rings buffer new events
 * meanwhile, so a short burst is not lost. Returns whether the queue has room.
 */
static bool wait_for_room(struct ct_async_sink *async)
{
    const struct ct_async_sink_options *options = &async->options;
    struct stall_timer timer = {async->worker.queue.finished, 0, async->waited_on_peer};

    while (is_full(async) && timer.on_peer < PEER_WAIT_MAX && timer.stalled <= BLOCK_WAIT_MAX &&
           options->may_wait && options->may_wait(options->context))
        wait_for_worker(&async->worker, &timer);
    async->waited_on_peer = timer.on_peer;
    return !is_full(async);
}

static void enqueue_stop(struct ct_async_sink *async, uint64_t time)
{
    if (async->open)
        ct_event_queue_put_stop(&async->worker.queue, time);
    async->open = false;
}

/* Memory has run out: this output's window ends here, and the rest of it is discarded. */
static void abort_window(struct ct_async_sink *async)
{
    enqueue_stop(async, ct_now());
    async->aborted = true;
}

static void enqueue(const struct ct_event *event, void *context)
{
    struct ct_async_sink *async = context;

    if (async->open && !ct_event_queue_put(&async->worker.queue, event))
        abort_window(async);
}

/* Starts dropping events when the queue is full, and stops when it is half empty again. */
static void update_filter(struct ct_async_sink *async)
{
    if (ct_event_queue_length(&async->worker.queue) <= async->worker.queue.limit / 2) {
        async->waited_on_peer = 0;
        if (async->filter.full)
            ct_drop_filter_resume(&async->filter);
    } else if (!async->filter.full && is_full(async)) {
        async->filter.full = !wait_for_room(async);
    }
}

static int async_write(struct ct_sink *sink, const struct ct_event *events, size_t count,
                       struct ct_error *error)
{
    struct ct_async_sink *async = async_sink_of(sink);
    struct ct_event_queue *queue = &async->worker.queue;

    (void)error;
    if (!async->open)
        return 0;
    pthread_mutex_lock(&async->worker.mutex);
    update_filter(async);
    for (size_t i = 0; i < count && async->open; i++) {
        if (ct_drop_filter_is_idle(&async->filter))
            i += ct_event_queue_put_plain(queue, events + i, count - i);
        if (i < count && !ct_drop_filter_put(&async->filter, &events[i]))
            abort_window(async);
    }
    if (ct_event_queue_length(queue) > CT_MIN(WAKE_BLOCKS, queue->limit / 4))
        ct_worker_wake(&async->worker);
    pthread_mutex_unlock(&async->worker.mutex);
    return 0;
}

static int async_start(struct ct_sink *sink, const struct ct_window *window, struct ct_error *error)
{
    struct ct_async_sink *async = async_sink_of(sink);
    struct ct_event_block *block = NULL;

    (void)error;
    ct_drop_filter_reset(&async->filter);
    pthread_mutex_lock(&async->worker.mutex);
    /* A start may exceed the queue's limit, but only up to twice that. */
    if (wait_for_room(async) ||
        ct_event_queue_length(&async->worker.queue) < 2 * async->worker.queue.limit)
        block = ct_event_queue_extend(&async->worker.queue);
    if (block) {
        block->starts = true;
        block->window = *window;
        ct_worker_wake(&async->worker);
    }
    pthread_mutex_unlock(&async->worker.mutex);
    async->open = block != NULL;
    async->aborted = !block;
    return 0;
}

static int async_flush(struct ct_sink *sink, struct ct_error *error)
{
    struct ct_async_sink *async = async_sink_of(sink);

    (void)error;
    pthread_mutex_lock(&async->worker.mutex);
    if (async->open && async->filter.full)
        update_filter(async);
    if (async->worker.queue.first && !async->worker.has_timer)
        ct_worker_wake(&async->worker);
    pthread_mutex_unlock(&async->worker.mutex);
    return 0;
}

static int async_stop(struct ct_sink *sink, uint64_t time, struct ct_error *error)
{
    struct ct_async_sink *async = async_sink_of(sink);
    const struct ct_loss *loss = &async->filter.total;

    (void)error;
    pthread_mutex_lock(&async->worker.mutex);
    if (async->open)
        ct_drop_filter_resume(&async->filter);
    enqueue_stop(async, time);
    ct_worker_wake(&async->worker);
    pthread_mutex_unlock(&async->worker.mutex);
    if (async->options.quiet)
        return 0;
    if (async->aborted)
        ct_message("%s had no room, and lost the rest of this trace", async->name);
    else if (loss->spans || loss->events)
        ct_message("%s did not keep up, and lost %" PRIu64 " spans and %" PRIu64 " other events",
                   async->name, loss->spans, loss->events);
    return 0;
}

static void destroy(struct ct_async_sink *async)
{
    ct_fd_close(&async->worker.wake_fd);
    ct_event_queue_free(&async->worker.queue);
    ct_drop_filter_reset(&async->filter);
    pthread_cond_destroy(&async->worker.changed);
    pthread_mutex_destroy(&async->worker.mutex);
    ct_free(async);
}

static int start_worker(struct ct_worker *worker, size_t bytes, struct ct_error *error)
{
    pthread_mutex_init(&worker->mutex, NULL);
    pthread_cond_init(&worker->changed, NULL);
    if ((worker->wake_fd = ct_wake_fd_open()) < 0)
        return CT_FAIL_ERRNO(error, "cannot set up an output");
    if (!ct_event_queue_init(&worker->queue, bytes))
        return CT_FAIL(error, ENOMEM, "cannot allocate a buffer of %zu KiB", bytes / CT_KIB);
    return ct_thread_start(&worker->thread, "cactus-output", ct_worker_run, worker, error);
}

int ct_async_sink_new(struct ct_async_sink **result, struct ct_sink *sink,
                      const struct ct_async_sink_options *options, struct ct_error *error)
{
    static const struct ct_sink_calls calls = {
        .start = async_start,
        .write = async_write,
        .flush = async_flush,
        .stop = async_stop,
    };
    struct ct_async_sink *async = ct_alloc(sizeof *async);

    if (!async) {
        ct_sink_close(sink);
        return CT_FAIL_MEMORY(error);
    }
    async->sink.calls = &calls;
    async->options = *options;
    async->filter = (struct ct_drop_filter){.pass = enqueue, .context = async};
    async->worker.sink = sink;
    async->worker.quiet = options->quiet;
    ct_text_set(async->name, sizeof async->name, options->name);

    int code = start_worker(&async->worker, options->bytes, error);

    if (code) {
        ct_sink_close(sink);
        destroy(async);
        return code;
    }
    *result = async;
    return 0;
}

struct ct_sink *ct_async_sink_input(struct ct_async_sink *async)
{
    return &async->sink;
}

int ct_async_sink_wait(struct ct_async_sink *async, uint64_t timeout, struct ct_error *error)
{
    struct ct_worker *worker = &async->worker;
    int code = 0;

    pthread_mutex_lock(&worker->mutex);

    struct stall_timer timer = {.finished = worker->queue.finished};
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
