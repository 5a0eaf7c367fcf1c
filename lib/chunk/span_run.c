#include "chunk/span_run.h"

#define RUN_MAX 1024 /* events, between two checks of whether the chunk is full */

size_t ct_span_run_put_events(struct ct_encoder *encoder, const struct ct_event *events,
                              size_t count)
{
    const uint32_t number = events->track;
    struct ct_span_run run = ct_span_run_open(encoder, number, number, CT_MIN(count, RUN_MAX));

    if (run.room == 0)
        return 0;

    struct ct_track_state *track = &encoder->state->tracks[number];
    struct ct_event *const open = track->open;
    const size_t capacity = CT_MIN(track->capacity, CT_DEPTH_MAX);
    size_t depth = track->depth, taken = 0, begins = 0;

    for (; taken < run.room; taken++) {
        const struct ct_event *event = &events[taken];
        uint32_t step = CT_STEP_END;

        if (event->track != number || event->thread != number || event->flags ||
            event->time < run.clock)
            break;
        if (event->kind == CT_END && depth && !open[depth - 1].length) {
            depth--;
        } else if (event->kind == CT_BEGIN && depth < capacity &&
                   (step = ct_dictionary_writer_begin_step(&encoder->dictionary, event->site))) {
            open[depth++] = *event;
            begins++;
        } else {
            break;
        }
        ct_span_run_put(&run, encoder, step, event->time);
    }
    track->depth = depth;
    ct_span_run_close(&run, encoder, taken, begins);
    return taken;
}
