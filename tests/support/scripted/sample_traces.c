#include "support/scripted/sample_traces.h"

#include <math.h>

#define BUDGET (500 * CT_US)
#define PREEMPTION (1260 * CT_US)

void ct_script_ticks(const char *name, const uint64_t *durations)
{
    uint64_t time = 0;

    ct_script_open(name);
    for (uint32_t thread = ct_script_thread(100, "main"); *durations; time += CT_MS)
        ct_script_span(thread, time, *durations++, "tick");
    ct_script_close(time);
}

const char *const ct_awkward_names[] = {
    "=cmd|' /C calc'!A0",
    "@SUM(1,2)",
    "say \"hi\", twice\nand again",
    "</script><script>window.owned=1</script>",
    "<img src=x onerror=window.owned=1><!--",
    "'); DROP TABLE span; --",
    "\x1b[2J\x1b]0;title\x07\r",
    "caf\xc3\xa9 \xe2\x80\xa8 \\ &amp;",
    "bad \xff\xfe bytes",
    NULL,
};

void ct_script_awkward(const char *name)
{
    uint64_t time = 0;

    ct_script_open(name);
    for (const char *const *each = ct_awkward_names; *each; each++) {
        uint32_t thread = ct_script_thread(100, *each);

        for (int i = 0; i < 3; i++, time += 1000) {
            ct_script_mark(CT_FRAME, thread, time, *each, 0);
            ct_script_begin_budget(thread, time + 1, *each, 100);
            ct_script_mark(CT_FLOW_BEGIN, thread, time + 2, *each, 1);
            ct_script_mark(CT_COUNTER, thread, time + 3, *each, i);
            ct_script_mark(CT_INSTANT, thread, time + 4, *each, 0);
            ct_script_log(thread, time + 5, CT_INFO, *each);
            ct_script_mark(CT_FLOW_END, thread, time + 400, *each, 1);
            ct_script_end(thread, time + 501);
        }
    }
    ct_script_close(time);
}

struct robot {
    uint32_t control, planner, lane;
    bool watched;
};

/* Returns the tick's end. */
static uint64_t tick(const struct robot *robot, int number, uint64_t start)
{
    uint32_t control = robot->control;
    uint64_t preempted = number == 1230 ? PREEMPTION : 0;
    uint64_t solved = start + 35 * CT_US + (number == 700 ? 500 : 80) * CT_US + preempted;
    uint64_t end = solved + 25 * CT_US;

    ct_script_mark(CT_FRAME, control, start - 1, "control", 0);
    ct_script_begin_budget(control, start, "tick", BUDGET);
    ct_script_mark(CT_ARG, control, start, "number", number);
    ct_script_span(control, start + 5 * CT_US, 30 * CT_US, "sense");
    ct_script_span(control, start + 35 * CT_US, solved - start - 35 * CT_US, "solve");
    ct_script_span(control, solved, 20 * CT_US, "act");
    ct_script_real(control, end - 4, "error", exp(-number / 500.0) * cos(number / 40.0));
    ct_script_mark(CT_COUNTER, control, end - 3, "queue", number % 7);
    if (number % 10 == 0)
        ct_script_mark(CT_FLOW_BEGIN, control, end - 2, "plan", number);
    if (end - start > BUDGET)
        ct_script_overrun(control, end - 1, "tick",
                          (struct ct_overrun){.flags = robot->watched ? CT_HAS_CAUSE : 0,
                                              .budget = BUDGET,
                                              .elapsed = end - start,
                                              .preempted = robot->watched ? preempted : 0});
    ct_script_end(control, end);
    if (preempted && robot->watched)
        ct_script_off_cpu(robot->lane, control, start + 60 * CT_US, preempted, "preempted");
    if (preempted)
        ct_script_log(control, end + 10, CT_WARN, "fell behind");
    return end;
}

static void plan(const struct robot *robot, int number, uint64_t handed)
{
    ct_script_begin(robot->planner, handed + 50 * CT_US, "replan");
    ct_script_mark(CT_FLOW_END, robot->planner, handed + 60 * CT_US, "planned", number);
    ct_script_span(robot->planner, handed + 70 * CT_US, 2 * CT_MS, "search");
    ct_script_end(robot->planner, handed + 2100 * CT_US);
}

void ct_script_robot(const char *name, bool watched)
{
    struct robot robot = {.watched = watched};
    uint64_t end = 0;

    ct_script_open(name);
    robot.control = ct_script_thread(100, "control");
    robot.planner = ct_script_thread(100, "planner");
    if (watched)
        robot.lane = ct_script_lane(robot.control, CT_SCHED_LANE, "control (off CPU)");
    ct_script_mark(CT_INSTANT, robot.control, 1, "armed", 0);
    for (int number = 0; number < 2000; number++) {
        uint64_t start = (uint64_t)number * CT_MS + (number == 1231 ? 600 : 100) * CT_US;

        if (watched && number)
            ct_script_off_cpu(robot.lane, robot.control, end + CT_US, start - end - 2 * CT_US,
                              "blocked");
        end = tick(&robot, number, start);
        if (number % 10 == 0)
            plan(&robot, number, end - 2);
    }
    ct_script_close(2000 * CT_MS);
}

static void receive(uint32_t thread, uint64_t time, int64_t id)
{
    ct_script_begin(thread, time - 3 * CT_MS, "write");
    ct_script_mark(CT_FLOW_END, thread, time, "logger", id);
    ct_script_end(thread, time + 1);
}

void ct_script_subscribers(const char *name)
{
    ct_script_open(name);

    const uint32_t sensor = ct_script_thread(100, "sensor"),
                   fusion = ct_script_thread(100, "fusion");
    const uint32_t log = ct_script_thread(100, "log"), slow_log = ct_script_thread(100, "slow log");

    for (int64_t id = 0; id < 100; id++) {
        const uint64_t time = (uint64_t)id * 10 * CT_MS;

        ct_script_mark(CT_FLOW_BEGIN, sensor, time, "imu", id);
        ct_script_begin(fusion, time + 1500 * CT_US, "update");
        ct_script_mark(CT_FLOW_STEP, fusion, time + 2 * CT_MS, "filter", id);
        ct_script_mark(CT_FLOW_END, fusion, time + 5 * CT_MS, "fused", id);
        ct_script_end(fusion, time + 5 * CT_MS + 1);
        if (id > 0 && id != 51)
            receive(log, time + 5 * CT_MS, id - 1);
        if (id == 56)
            receive(slow_log, time + 5 * CT_MS, 50);
    }
    receive(log, 1005 * CT_MS, 99);
    ct_script_close(1010 * CT_MS);
}
