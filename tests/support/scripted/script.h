/* Traces written event by event, so that a test knows every figure. One is open at a time. */
#ifndef CT_TESTS_SUPPORT_SCRIPTED_SCRIPT_H
#define CT_TESTS_SUPPORT_SCRIPTED_SCRIPT_H

#include "base/time.h"
#include "stream/event.h"
#include "support/test.h"

/* Where every such trace starts: beyond what a double holds exactly. Times below count from here.
 */
#define CT_ORIGIN UINT64_C(10000000000000001)

/* A .ctrace file in the test's directory. Closing it cuts the spans that are still open. */
void ct_script_open(const char *name);
void ct_script_close(uint64_t time);

/* Each gives a track. Threads have the ids 101, 102 and so on, in a process called "robot". */
uint32_t ct_script_thread(int32_t pid, const char *name);
uint32_t ct_script_lane(uint32_t thread, enum ct_track_kind kind, const char *name);

/* Fills in the site, moves the time to the trace's clock, and adds the event. */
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

/* A trace of one thread "main" with spans "tick", one every millisecond. A 0 ends the list. */
void ct_script_ticks(const char *name, const uint64_t *durations);
#define CT_TICKS(name, ...) ct_script_ticks(name, (const uint64_t[]){__VA_ARGS__, 0})

/* Names that would be something else in JSON, CSV, SQL, HTML or on a terminal; NULL ends them. */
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

/* Runs the command with these arguments. */
#define ct_command(...) ct_run(.argv = CT_LIST(ct_test_built("bin/cactus-trace"), __VA_ARGS__))

/* The same for a run that must succeed: its stdout, as text or parsed. */
#define ct_command_output(...) ct_output_of(ct_command(__VA_ARGS__))
#define ct_json_output(...) ct_test_json(ct_command_output(__VA_ARGS__, "--json"))
const char *ct_output_of(const struct ct_child *child);

/* The object with this "name" in the list under `table`. Fails the test unless there is just one.
 */
const json_t *ct_row(const json_t *tables, const char *table, const char *name);

int64_t ct_integer(const json_t *row, const char *key);

#define ct_assert_figure(row, key, expected)                                                       \
    cr_assert_eq(ct_integer(row, key), (int64_t)(expected), "%s is %lld, not %lld", key,           \
                 (long long)ct_integer(row, key), (long long)(expected))

/* Within 0.1%. */
#define ct_assert_near(row, key, expected)                                                         \
    cr_assert_leq(llabs(ct_integer(row, key) - (int64_t)(expected)) * 1000, (int64_t)(expected),   \
                  "%s is %lld, not about %lld", key, (long long)ct_integer(row, key),              \
                  (long long)(expected))

#endif
