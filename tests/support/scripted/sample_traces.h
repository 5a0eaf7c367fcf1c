/* Scripted traces that several suites share. Each function writes the file `name`. */
#pragma once

#include "support/scripted/script.h"

/* A trace of one thread "main" with spans "tick", one every millisecond. A 0 ends the list. */
void ct_script_ticks(const char *name, const uint64_t *durations);
#define CT_TICKS(name, ...) ct_script_ticks(name, (const uint64_t[]){__VA_ARGS__, 0})

/* Names that need escaping in JSON, CSV, SQL, HTML or on a terminal. NULL ends the list. */
extern const char *const ct_awkward_names[];

/* A trace in which each of those names a thread, a span, a counter, a flow and a loop. */
void ct_script_awkward(const char *name);

/*
 * 2,000 ticks of 140 us, one every millisecond, with a budget of 500 us: sense 30 us, solve 80 us,
 * act 20 us. In tick 700 solve takes 500 us. In tick 1230 it is preempted for 1.26 ms, so that
 * the tick takes 1.4 ms, and the next starts 500 us late. Every tenth tick hands a flow "plan" to
 * the thread "planner". With `watched` false, the trace has nothing from the scheduler.
 */
void ct_script_robot(const char *name, bool watched);

/*
 * 100 flows "imu" with the ids 0 to 99, one every 10 ms, each with two subscribers. The thread
 * "fusion" begins its span "update" after 1.5 ms, with the step "filter" at 2 ms and the end
 * "fused" at 5 ms. The thread "log" has the end "logger" at 15 ms, 3 ms into its span "write". For
 * the id 50, the thread "slow log" does that, and at 65 ms.
 */
void ct_script_subscribers(const char *name);
