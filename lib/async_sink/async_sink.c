#include "async_sink/async_sink.h"

#include <inttypes.h>

#include "async_sink/drop_filter.h"
#include "async_sink/worker.h"
#include "base/alloc.h"
#include "base/descriptor.h"
#include "base/text.h"

#define LOOK_PERIOD (2 * CT_MS)
#define PEER_HOLDS_DRAIN (50 * CT_MS)  /* a slow peer may hold up the drain this long */
#define WORK_HOLDS_DRAIN (500 * CT_MS) /* and a single block that is being worked on */
#define PEER_HOLDS_CLOSE (5 * CT_SECOND)
#define HUNG (10 * CT_SECOND)

/* Fewer wait for the next flush: a wake-up for each block costs more than most outputs' work. */
#define WAKE_BLOCKS 16

struct ct_async_sink {
    struct ct_sink sink;
    struct ct_worker worker;
    struct ct_async_sink_options options;
    char name[256];
    bool closing;
    /* These belong to the thread that writes. */
    struct ct_drop_filter shed;
    bool open;
    uint64_t windows_skipped;
    uint64_t held_by_peer; /* since the queue was last half empty */
};

/* Tells a worker that gets on from one that waits for its peer, or hangs. */
struct watch {
    uint64_t finished;
    uint64_t since; /* the last block was finished */
    uint64_t now;
    uint64_t on_peer;
};

static struct ct_async_sink *relay_of(struct ct_sink *sink)
{
    return CT_CONTAINER(sink, struct ct_async_sink, sink);
}

static struct watch begin_watch(const struct ct_worker *worker)
{
    uint64_t now = ct_now();

    return (struct watch){.finished = worker->queue.finished, .since = now, .now = now};
}

/* Waits a little with the mutex held. Returns how long it has been since a block was finished. */
static uint64_t keep_watch(struct ct_worker *worker, struct watch *watch)
{
    uint64_t before = watch->now;

    ct_worker_wake(worker);
    ct_condition_wait(&worker->changed, &worker->mutex, before + LOOK_PERIOD);
    watch->now = ct_now();

    /* Time in which this thread did not run either, as under SIGSTOP, is not the worker's fault. */
    uint64_t passed = CT_MIN(watch->now - before, 10 * LOOK_PERIOD);

    watch->since += watch->now - before - passed;
    if (ct_thread_waited(&worker->thread))
        watch->on_peer += passed;
    if (watch->finished != worker->queue.finished) {
        watch->finished = worker->queue.finished;
        watch->since = watch->now;
    }
    return watch->now - watch->since;
}

static bool is_full(const struct ct_async_sink *relay)
{
    return ct_event_queue_length(&relay->worker.queue) >= relay->worker.queue.limit;
}

/* The rings are more buffer, so a burst need not cost an output that is only busy anything. */
static bool wait_for_room(struct ct_async_sink *relay)
{
    const struct ct_async_sink_options *options = &relay->options;
    struct watch watch = begin_watch(&relay->worker);

    watch.on_peer = relay->held_by_peer;
    while (is_full(relay) && watch.on_peer < PEER_HOLDS_DRAIN && options->may_wait &&
           options->may_wait(options->context))
        if (keep_watch(&relay->worker, &watch) > WORK_HOLDS_DRAIN)
            break;
    relay->held_by_peer = watch.on_peer;
    return !is_full(relay);
}

/* With no memory even for an end, the window stops here for this output. */
static void break_off(struct ct_async_sink *relay)
{
    struct ct_event_block *last = relay->worker.queue.last;

    if (last) {
        last->stops = true;
        last->stop_time = ct_now();
    }
    relay->open = false;
    relay->windows_skipped++;
}

static void pass(const struct ct_event *event, void *context)
{
    struct ct_async_sink *relay = context;

    if (relay->open && !ct_event_queue_put(&relay->worker.queue, event))
        break_off(relay);
}

static void check_room(struct ct_async_sink *relay)
{
    if (ct_event_queue_length(&relay->worker.queue) <= relay->worker.queue.limit / 2) {
        relay->held_by_peer = 0;
        if (relay->shed.full)
            ct_drop_filter_resume(&relay->shed);
    } else if (!relay->shed.full && is_full(relay)) {
        relay->shed.full = !wait_for_room(relay);
    }
}

static int relay_write(struct ct_sink *sink, const struct ct_event *events, size_t count,
                       struct ct_error *error)
{
    struct ct_async_sink *relay = relay_of(sink);
    struct ct_event_queue *queue = &relay->worker.queue;

    (void)error;
    if (!relay->open)
        return 0;
    pthread_mutex_lock(&relay->worker.mutex);
    check_room(relay);
    for (size_t i = 0; i < count && relay->open; i++) {
        if (ct_drop_filter_is_idle(&relay->shed))
            i += ct_event_queue_put_plain(queue, events + i, count - i);
        if (i < count && !ct_drop_filter_put(&relay->shed, &events[i]))
            break_off(relay);
    }
    if (ct_event_queue_length(queue) > CT_MIN(WAKE_BLOCKS, queue->limit / 4))
        ct_worker_wake(&relay->worker);
    pthread_mutex_unlock(&relay->worker.mutex);
    return 0;
}

static int relay_start(struct ct_sink *sink, const struct ct_window *window, struct ct_error *error)
{
    struct ct_async_sink *relay = relay_of(sink);
    struct ct_event_block *block = NULL;

    (void)error;
    ct_drop_filter_clear(&relay->shed);
    pthread_mutex_lock(&relay->worker.mutex);
    if (wait_for_room(relay) ||
        ct_event_queue_length(&relay->worker.queue) < 2 * relay->worker.queue.limit)
        block = ct_event_queue_extend(&relay->worker.queue);
    if (block) {
        block->starts = true;
        block->window = *window;
        ct_worker_wake(&relay->worker);
    }
    pthread_mutex_unlock(&relay->worker.mutex);
    relay->open = block != NULL;
    relay->windows_skipped += !block;
    return 0;
}

static int relay_flush(struct ct_sink *sink, struct ct_error *error)
{
    struct ct_async_sink *relay = relay_of(sink);

    (void)error;
    pthread_mutex_lock(&relay->worker.mutex);
    if (relay->open && relay->shed.full)
        check_room(relay);
    if (relay->worker.queue.first && !relay->worker.has_alarm)
        ct_worker_wake(&relay->worker);
    pthread_mutex_unlock(&relay->worker.mutex);
    return 0;
}

static void report_loss(struct ct_async_sink *relay)
{
    const struct ct_loss *loss = &relay->shed.total;

    if (relay->options.quiet)
        return;
    if (relay->windows_skipped)
        ct_message("%s had no room, and lost the rest of this trace", relay->name);
    else if (loss->spans || loss->events)
        ct_message("%s did not keep up, and lost %" PRIu64 " spans and %" PRIu64 " other events",
                   relay->name, loss->spans, loss->events);
}

static int relay_stop(struct ct_sink *sink, uint64_t time, struct ct_error *error)
{
    struct ct_async_sink *relay = relay_of(sink);
    struct ct_event_queue *queue = &relay->worker.queue;

    (void)error;
    pthread_mutex_lock(&relay->worker.mutex);
    if (relay->open)
        ct_drop_filter_resume(&relay->shed);
    if (relay->open && (queue->last || ct_event_queue_extend(queue))) {
        queue->last->stops = true;
        queue->last->stop_time = time;
    }
    ct_worker_wake(&relay->worker);
    pthread_mutex_unlock(&relay->worker.mutex);
    report_loss(relay);
    relay->open = false;
    relay->windows_skipped = 0;
    return 0;
}

static void destroy(struct ct_async_sink *relay)
{
    ct_fd_close(&relay->worker.bell);
    ct_event_queue_free(&relay->worker.queue);
    ct_drop_filter_free(&relay->shed);
    pthread_cond_destroy(&relay->worker.changed);
    pthread_mutex_destroy(&relay->worker.mutex);
    ct_free(relay);
}

static int start_worker(struct ct_worker *worker, size_t bytes, struct ct_error *error)
{
    pthread_mutex_init(&worker->mutex, NULL);
    ct_condition_init(&worker->changed);
    if ((worker->bell = ct_wake_fd_open()) < 0)
        return CT_FAIL_ERRNO(error, "cannot set up an output");
    if (!ct_event_queue_init(&worker->queue, bytes))
        return CT_FAIL(error, ENOMEM, "cannot allocate a buffer of %zu KiB", bytes / CT_KIB);
    return ct_thread_start(&worker->thread, "cactus-output", ct_worker_run, worker, error);
}

int ct_async_sink_new(struct ct_async_sink **relay, struct ct_sink *sink,
                      const struct ct_async_sink_options *options, struct ct_error *error)
{
    static const struct ct_sink_calls calls = {
        .start = relay_start,
        .write = relay_write,
        .flush = relay_flush,
        .stop = relay_stop,
    };
    struct ct_async_sink *made = ct_alloc(sizeof *made);

    if (!made) {
        ct_sink_close(sink);
        return CT_FAIL_MEMORY(error);
    }
    made->sink.calls = &calls;
    made->options = *options;
    made->shed = (struct ct_drop_filter){.pass = pass, .context = made};
    made->worker.sink = sink;
    made->worker.quiet = options->quiet;
    ct_text_set(made->name, sizeof made->name, options->name);

    int code = start_worker(&made->worker, options->bytes, error);

    if (code) {
        ct_sink_close(sink);
        destroy(made);
        return code;
    }
    *relay = made;
    return 0;
}

struct ct_sink *ct_async_sink_input(struct ct_async_sink *relay)
{
    return &relay->sink;
}

int ct_async_sink_wait(struct ct_async_sink *relay, uint64_t patience, struct ct_error *error)
{
    struct ct_worker *worker = &relay->worker;
    int code = 0;

    pthread_mutex_lock(&worker->mutex);

    struct watch watch = begin_watch(worker);
    uint64_t ticket = ++worker->flushes_wanted;

    worker->flush_after = worker->queue.added;
    while (code == 0 && worker->flushes_done < ticket)
        if (keep_watch(worker, &watch) > HUNG || watch.on_peer > patience)
            code = CT_FAIL(error, ETIMEDOUT, "%s is stalled", relay->name);
    if (code == 0 && (code = worker->failure) != 0)
        *error = worker->error;
    pthread_mutex_unlock(&worker->mutex);
    return code;
}

bool ct_async_sink_has_failed(struct ct_async_sink *relay)
{
    pthread_mutex_lock(&relay->worker.mutex);
    bool failed = relay->worker.failure != 0;
    pthread_mutex_unlock(&relay->worker.mutex);
    return failed;
}

void ct_async_sink_begin_closing(struct ct_async_sink *relay)
{
    if (relay->closing)
        return;
    relay->closing = true;
    ct_thread_cancel_waits_if_stalled(&relay->worker.thread, CT_PEER_TIMEOUT,
                                      ct_now() + PEER_HOLDS_CLOSE);
    pthread_mutex_lock(&relay->worker.mutex);
    relay->worker.closing = true;
    ct_worker_wake(&relay->worker);
    pthread_mutex_unlock(&relay->worker.mutex);
}

bool ct_async_sink_close(struct ct_async_sink *relay)
{
    struct ct_worker *worker = &relay->worker;
    uint64_t finished = 0;
    uint64_t idle = 0;

    ct_async_sink_begin_closing(relay);
    while (!ct_thread_join(&worker->thread, ct_now() + 10 * LOOK_PERIOD)) {
        uint64_t steps = ct_thread_progress(&worker->thread);

        idle = (finished != steps ? 0 : idle) + 10 * LOOK_PERIOD;
        finished = steps;
        if (idle > HUNG) {
            ct_message("%s hangs, and is left unfinished", relay->name);
            pthread_detach(worker->thread.handle);
            return false;
        }
    }
    destroy(relay);
    return true;
}
