/* What a tracer supplies to the loop that measures it. */
#ifndef CT_BENCH_TRACY_LOOP_H
#define CT_BENCH_TRACY_LOOP_H

#define CT_LOOP_TICKS 2000
#define CT_LOOP_HOT_ZONES 1000 /* in a tick */
#define CT_LOOP_COLD_ZONES 20
#define CT_LOOP_GROUP 100 /* hot zones that are timed together */
#define CT_LOOP_SAMPLES_MAX (CT_LOOP_TICKS * CT_LOOP_HOT_ZONES / CT_LOOP_GROUP)

#ifdef __cplusplus
extern "C" {
#endif

void ct_loop_prepare(void);

/* Records that many empty zones, one after another. */
void ct_loop_record(unsigned count);

#ifdef __cplusplus
}
#endif

#endif
