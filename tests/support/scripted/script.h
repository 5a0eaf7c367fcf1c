/* Writes a trace event by event, so that a test knows every figure in it. One is open at a time. */
#pragma once

#include "base/time.h"
#include "stream/event.h"
#include "support/test.h"

/* The start of each such trace, too large to be exact as a double. All `time`s count from here. */
#define CT_ORIGIN UINT64_C(10000000000000001)

/* Opens a .ctrace file in the test's directory. Closing it cuts the spans that are still open. */
void ct_script_open(const char *name);
void ct_script_close(uint64_t time);

/* Each returns a track. Threads have the ids 101, 102 and so on, in a process called "robot". */
uint32_t ct_script_thread(int32_t pid, const char *name);
uint32_t ct_script_lane(uint32_t thread, enum ct_track_kind kind, const char *name);

/* Fills in the site if it has a name, moves the time to the trace's clock, and adds the event. */
void ct_script_put(struct ct_event event, const char *name);

void ct_script_begin(uint32_t track, uint64_t time, const char *name);
void ct_script_begin_budget(uint32_t track, uint64_t time, const char *name, uint64_t budget);
void ct_script_end(uint32_t track, uint64_t time);
void ct_script_span(uint32_t track, uint64_t time, uint64_t duration, const char *name);
void ct_script_dynamic(uint32_t track, uint64_t time, uint64_t duration, const char *name);
void ct_script_off_cpu(uint32_t lane, uint32_t thread, uint64_t time, uint64_t duration,
                       const char *why);

/* An event whose value is an integer or an id. */
void ct_script_mark(enum ct_kind kind, uint32_t track, uint64_t time, const char *name,
                    int64_t value);
void ct_script_real(uint32_t track, uint64_t time, const char *name, double value);
void ct_script_log(uint32_t track, uint64_t time, enum ct_level level, const char *message);
void ct_script_drop(uint32_t track, uint64_t time, uint64_t spans, uint64_t events);
void ct_script_overrun(uint32_t track, uint64_t time, const char *name, struct ct_overrun overrun);
