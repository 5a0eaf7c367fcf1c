/*
 * Packs a run of plain begins and ends, those with no flags or value, without making events of
 * them. The drain packs most records this way. It keeps a run in registers, and keeps the track's
 * open spans up to date itself.
 */
#pragma once

#include "chunk/encoder.h"

/* The most bytes that an event of a run takes. RECORDS_TARGET keeps a step below 2^14. */
#define CT_RUN_STEP_BYTES 2
#define CT_RUN_TIME_BYTES CT_UINT_MAX_SIZE

struct ct_span_run {
    uint8_t *steps, *times;
    uint64_t clock; /* the time of the last event */
    uint32_t step;  /* its step */
    size_t room;    /* for this many events, at its start */
};

/* There is no room unless the last event was on that track, and from that thread. */
CT_INLINE struct ct_span_run ct_span_run_open(const struct ct_encoder *encoder, uint32_t track,
                                              uint32_t thread, size_t most)
{
    const struct ct_buffer *steps = &encoder->columns[CT_COLUMN_STEPS];
    const struct ct_buffer *times = &encoder->columns[CT_COLUMN_TIMES];
    bool goes_on = encoder->has_events && encoder->track == track && encoder->thread == thread &&
                   encoder->clock == encoder->state->tracks[track].time;

    most = CT_MIN(most, (steps->capacity - steps->length) / CT_RUN_STEP_BYTES);
    most = CT_MIN(most, (times->capacity - times->length) / CT_RUN_TIME_BYTES);
    return (struct ct_span_run){(uint8_t *)steps->data + steps->length,
                                (uint8_t *)times->data + times->length, encoder->clock,
                                encoder->predictor.step, goes_on ? most : 0};
}

/* `step` is CT_STEP_END, or from ct_dictionary_writer_begin_step(). `time` is at least `clock`. */
CT_INLINE void ct_span_run_put(struct ct_span_run *run, struct ct_encoder *encoder, uint32_t step,
                               uint64_t time)
{
    run->times = ct_store_gap(run->times, &encoder->predictor, run->step, step, time - run->clock);
    run->steps = ct_store_uint(run->steps, step);
    run->clock = time;
    run->step = step;
}

/* After `events` calls of ct_span_run_put(), of which `begins` were begins. */
CT_INLINE void ct_span_run_close(const struct ct_span_run *run, struct ct_encoder *encoder,
                                 size_t events, size_t begins)
{
    ct_buffer_end_at(&encoder->columns[CT_COLUMN_STEPS], (const char *)run->steps);
    ct_buffer_end_at(&encoder->columns[CT_COLUMN_TIMES], (const char *)run->times);
    encoder->state->tracks[encoder->track].time = encoder->clock = run->clock;
    encoder->predictor.step = run->step;
    encoder->counts.events += events;
    encoder->counts.content.spans += begins;
}

/* Packs the plain begins and ends that `events` starts with, as far as one run goes. Returns how
 * many. */
size_t ct_span_run_put_events(struct ct_encoder *encoder, const struct ct_event *events,
                              size_t count);
