#include "async_sink/restarter.h"

#define RETRY_PERIOD CT_SECOND

static struct ct_restarter *restarter_of(struct ct_chunk_sink *sink)
{
    return CT_CONTAINER(sink, struct ct_restarter, input);
}

static void restarter_start(struct ct_chunk_sink *sink, const struct ct_stream_point *point)
{
    struct ct_restarter *restarter = restarter_of(sink);

    restarter->is_full = false;
    restarter->retry_at = CT_NEVER;
    ct_chunk_sink_start(ct_async_sink_input(restarter->output), point);
}

static void restart(struct ct_restarter *restarter, const struct ct_stream_point *point)
{
    ct_chunk_sink_stop(ct_async_sink_input(restarter->output), point, point->window.time);
    restarter_start(&restarter->input, point);
}

/* Progress and the events of shutdown start no new file, so that an idle program creates none. */
static bool have_content(struct ct_chunk *const *chunks, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!ct_loss_is_empty(chunks[i]->counts.content))
            return true;
    return false;
}

/*
 * At a flush, all threads can be cut at the same time. But if one huge pass of the drain overshoots
 * the size by a sixteenth, the file does not wait for its end.
 */
static bool is_full(const struct ct_restarter *restarter, uint64_t bytes, bool at_flush)
{
    return restarter->size && bytes >= restarter->size &&
           (at_flush || bytes - restarter->size >= restarter->size / 16);
}

static void restarter_write(struct ct_chunk_sink *sink, struct ct_chunk *const *chunks,
                            size_t count, const struct ct_stream_point *point)
{
    struct ct_restarter *restarter = restarter_of(sink);

    if (restarter->is_full && have_content(chunks, count))
        restart(restarter, &restarter->end);
    ct_chunk_sink_write(ct_async_sink_input(restarter->output), chunks, count, point);

    const struct ct_async_sink_status status = ct_async_sink_status(restarter->output);

    restarter->is_full = !status.has_failed &&
                         is_full(restarter, status.window_bytes, point->flush) &&
                         ct_stream_state_copy(&restarter->end_state, point->state);
    restarter->end = *point;
    restarter->end.state = &restarter->end_state;
    if (!status.has_failed)
        restarter->retry_at = CT_NEVER;
    else if (restarter->retry_at == CT_NEVER)
        restarter->retry_at = point->window.time + RETRY_PERIOD;
    else if (point->flush && point->window.time >= restarter->retry_at)
        restart(restarter, point);
}

static void restarter_stop(struct ct_chunk_sink *sink, const struct ct_stream_point *point,
                           uint64_t time)
{
    struct ct_restarter *restarter = restarter_of(sink);

    /* One last try, so that a file says how much was lost. */
    if (ct_async_sink_status(restarter->output).has_failed)
        restart(restarter, point);
    ct_chunk_sink_stop(ct_async_sink_input(restarter->output), point, time);
}

void ct_restarter_init(struct ct_restarter *restarter, struct ct_async_sink *output, uint64_t size)
{
    static const struct ct_chunk_sink_calls calls = {restarter_start, restarter_write,
                                                     restarter_stop, NULL};

    *restarter = (struct ct_restarter){.input.calls = &calls, .output = output, .size = size};
}

void ct_restarter_free(struct ct_restarter *restarter)
{
    ct_stream_state_free(&restarter->end_state);
}
