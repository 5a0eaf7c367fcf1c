/* `why`, and the other commands that use its analysis, on traces whose every time is known. */
#include "stream/evidence.h"
#include "stream/site.h"
#include "support/scripted/command_output.h"
#include "support/scripted/sample_traces.h"

#define TICKS 100
#define PERIOD (20 * CT_MS)
#define BUDGET CT_MS
#define WAKE (10 * CT_US)
#define SOLVE (600 * CT_US)
#define LATE_TICK 50

static uint32_t control, off_cpu;
static const char *watched = "sched,locks,alloc,calls";
static int32_t pid = 100; /* each trace is of another process */

static void add_number(uint32_t track, uint64_t time, const char *name, uint64_t value)
{
    ct_script_mark(CT_ARG, track, time, name, (int64_t)value);
}

static void add_text(uint32_t track, uint64_t time, const char *name, const char *text)
{
    struct ct_event event = ct_event_with(CT_ARG, track, time, text, strlen(text));

    event.flags = CT_TEXT;
    ct_script_put(event, name);
}

static void begin_tick(uint64_t release, uint64_t wake)
{
    ct_script_begin_budget(control, release + wake, "tick", BUDGET);
    add_number(control, release + wake, CT_ARG_WAKE, wake);
    add_text(control, release + wake, CT_ARG_WATCHED, watched);
}

/* Each of these writes the late tick up to its usual work, and returns the time by then. */
typedef uint64_t fault(uint64_t release);

static uint64_t no_fault(uint64_t release)
{
    begin_tick(release, WAKE);
    return release + WAKE;
}

static uint64_t oversleep(uint64_t release)
{
    ct_script_off_cpu(off_cpu, control, release - CT_MS, 7 * CT_MS, "blocked");
    begin_tick(release, 6 * CT_MS);
    return release + 6 * CT_MS;
}

static uint64_t wait_for_logger(uint64_t release, uint64_t wait)
{
    const uint64_t time = no_fault(release) + 1;
    const struct ct_site site = {
        .name = "pthread_mutex_lock()", .category = CT_CATEGORY_LOCK, .file = "", .function = ""};
    struct ct_event begin = ct_event_at(CT_BEGIN, control, time);

    begin.site = ct_site_intern(&site);
    ct_script_put(begin, NULL);
    add_text(control, time, CT_ARG_HOLDER, "logger");
    add_text(control, time, CT_ARG_PREEMPTED_BY, "planner");
    add_number(control, time, CT_ARG_HOLDER_PREEMPTED, wait / 2);
    add_number(control, time, CT_ARG_INVERSION, 1);
    ct_script_end(control, time + wait);
    return time + wait;
}

static uint64_t wait_briefly(uint64_t release)
{
    return wait_for_logger(release, 500 * CT_US);
}

static uint64_t wait_long(uint64_t release)
{
    return wait_for_logger(release, 4 * CT_MS);
}

static uint64_t lose_to_the_hypervisor(uint64_t release)
{
    const struct ct_stolen stolen = {5 * CT_MS, 15 * CT_MS};
    struct ct_event event =
        ct_event_with(CT_STOLEN, off_cpu, release + 10 * CT_MS, &stolen, sizeof stolen);

    event.thread = control;
    ct_script_put(event, NULL);
    return no_fault(release) + 5 * CT_MS;
}

static uint64_t run_long(uint64_t release)
{
    return no_fault(release) + 1500 * CT_US;
}

static uint64_t block_unseen(uint64_t release)
{
    ct_script_off_cpu(off_cpu, control, release + 2 * WAKE, 3 * CT_MS, "blocked");
    return no_fault(release) + WAKE + 3 * CT_MS;
}

static uint64_t be_preempted(uint64_t release)
{
    ct_script_begin(off_cpu, release + 2 * WAKE, "preempted");
    add_text(off_cpu, release + 2 * WAKE, CT_ARG_PREEMPTED_BY, "<b>\033[2J");
    ct_script_end(off_cpu, release + 2 * WAKE + 3 * CT_MS);
    return no_fault(release) + WAKE + 3 * CT_MS;
}

static uint64_t run_into_the_next(uint64_t release)
{
    return wait_for_logger(release, PERIOD + 2 * CT_MS);
}

static void script(const char *name, fault *strike)
{
    uint64_t end = 0;

    ct_script_open(name);
    control = ct_script_thread(pid++, "control");
    off_cpu = ct_script_lane(control, CT_SCHED_LANE, "control" CT_SCHED_LANE_SUFFIX);
    for (uint64_t tick = 0, release = PERIOD; tick < TICKS; tick++, release += PERIOD) {
        if (end > release)
            begin_tick(release, ++end - release);
        else
            end = (tick == LATE_TICK ? strike : no_fault)(release);
        ct_script_span(control, end + 1, SOLVE, "solve");
        ct_script_end(control, end += SOLVE + 2);
    }
    ct_script_close((TICKS + 1) * PERIOD);
}

static const json_t *miss_with(fault *strike, const char *cause, const char *culprit)
{
    script("t.ctrace", strike);

    const json_t *miss =
        json_array_get(json_object_get(ct_json_output("why", "t.ctrace"), "late"), 0);
    const json_t *parts = json_object_get(miss, "parts");
    int64_t sum = 0;

    ct_assert_text(ct_test_json_text(miss, "cause"), cause);
    ct_assert_text(ct_test_json_text(miss, "culprit"), culprit);
    for (size_t i = 0; i < json_array_size(parts); i++)
        sum += ct_integer(json_array_get(parts, i), "ns");
    ct_assert_figure(miss, "late_ns", sum - (int64_t)BUDGET);
    return miss;
}

Test(why, says_it_in_a_few_lines)
{
    script("t.ctrace", wait_long);
    ct_assert_text(
        ct_command_output("why", "t.ctrace"),
        "1 of 100 ticks on control missed its deadline.\n\n"
        "1 x  waited for a mutex that logger held; 3.610 ms late, at 1.020010 s\n"
        "     logger was itself preempted by planner for 2.000 ms: priority inversion\n\n"
        "1 hazard inside a span with a deadline:\n\n"
        "1 x  tick waits for a mutex; 4.000 ms, at 1.020010 s\n");
}

Test(why, the_cause_is_what_most_exceeds_its_usual_time_and_not_the_longest)
{
    const json_t *miss = miss_with(wait_briefly, "lock", "logger");

    ct_assert_figure(miss, "at_ns", CT_ORIGIN + (LATE_TICK + 1) * PERIOD + WAKE);
    ct_assert_figure(json_array_get(json_object_get(miss, "parts"), 0), "ns", 500 * CT_US);
    cr_assert(json_is_true(json_object_get(miss, "inversion")));
    cr_assert(json_is_false(json_object_get(miss, "guess")));
}

Test(why, stolen_time_is_not_blamed_on_the_program)
{
    miss_with(lose_to_the_hypervisor, "stolen", "");
}

Test(why, code_that_lacks_its_samples_is_only_a_guess)
{
    cr_assert(json_is_false(json_object_get(miss_with(run_long, "code", "tick"), "guess")));
    watched = "all";
    ct_shell("rm t.ctrace");
    cr_assert(json_is_true(json_object_get(miss_with(run_long, "code", "tick"), "guess")));
}

Test(why, a_wait_that_nothing_explains_is_unknown)
{
    ct_assert_contains(ct_test_json_text(miss_with(block_unseen, "unknown", ""), "text"),
                       "not wrapped");
}

Test(why, a_tick_that_the_one_before_delayed_names_that)
{
    script("t.ctrace", run_into_the_next);
    ct_assert_contains(ct_command_output("why", "t.ctrace"),
                       "1 x  started late, since the tick before it ran over");
}

Test(why, names_stay_text)
{
    miss_with(be_preempted, "preempted", "<b>\033[2J");
    cr_assert_null(strchr(ct_command_output("why", "t.ctrace"), '\033'));
    ct_command_output("report", "t.ctrace", "-o", "report.html");
    cr_assert_null(strstr(ct_test_read("report.html", NULL), "by <b>"));
}

Test(why, sums_many_files_and_counts_a_miss_that_two_have_once)
{
    script("a.ctrace", wait_long);
    script("b.ctrace", oversleep);
    ct_command_output("convert", "a.ctrace", "-o", "copy.json");

    const json_t *why = ct_json_output("why", "a.ctrace", "b.ctrace", "copy.json");
    const json_t *late = json_object_get(why, "late");

    ct_assert_text(ct_test_json_text(json_array_get(late, 0), "trace"), "b.ctrace");
    cr_assert(json_equal(json_object_get(why, "causes"),
                         ct_test_json("[{\"cause\": \"late_wake\", \"culprit\": null, \"count\": "
                                      "1, \"worst_ns\": 5600002},"
                                      "{\"cause\": \"lock\", \"culprit\": \"logger\", \"count\": "
                                      "1, \"worst_ns\": 3610003}]")),
              "%s", ct_command_output("why", "a.ctrace", "b.ctrace", "copy.json", "--json"));

    const struct ct_child *some = ct_command("why", "absent.ctrace", "a.ctrace");

    ct_assert_failure(some, 1, "absent.ctrace");
    ct_assert_contains(some->out, "logger held");
}

Test(why, reads_a_trace_that_has_only_budgets)
{
    ct_script_robot("sched.ctrace", true);
    ct_assert_contains(ct_command_output("why", "sched.ctrace"), "was preempted by another task");
    ct_assert_contains(ct_command_output("why", "sched.ctrace"),
                       "ran for 500.0 us in solve, usually 80.00 us");
    ct_script_robot("plain.ctrace", false);
    ct_assert_contains(ct_command_output("why", "plain.ctrace"),
                       "the evidence needs CACTUS_TRACE_WATCH=");
    CT_TICKS("none.ctrace", 100, 100);
    ct_assert_contains(ct_command_output("why", "none.ctrace"), "The trace has no deadline");
}

Test(wake_up, a_late_one_is_a_miss_with_figures_and_rules)
{
    miss_with(oversleep, "late_wake", "");

    const json_t *stats = ct_json_output("stats", "t.ctrace");
    const json_t *loop = ct_row(stats, "loops", "tick"), *budget = ct_row(stats, "budgets", "tick");

    ct_assert_figure(loop, "wake_p50_ns", WAKE);
    ct_assert_figure(loop, "wake_p99_ns", WAKE);
    ct_assert_figure(loop, "wake_max_ns", 6 * CT_MS);
    ct_assert_figure(budget, "misses", 1);
    ct_assert_figure(budget, "woke_late", 1);
    ct_command_output("check", "t.ctrace", "tick max < 1ms", "tick wake_p99 < 11us",
                      "loop:tick wake_max == 6ms", "hazards == 0");
    ct_assert_status(ct_command("check", "t.ctrace", "misses == 0"), 1);
    ct_assert_status(ct_command("check", "t.ctrace", "tick wake_max < 6ms"), 1);
    ct_assert_failure(ct_command("check", "t.ctrace", "solve wake_max < 6ms"), 2,
                      "no span with a release");
}

Test(why, stats_check_sql_and_the_report_give_the_same_cause)
{
    const char *words = "waited for a mutex that logger held";

    script("t.ctrace", wait_long);
    ct_assert_contains(ct_command_output("stats", "t.ctrace"), words);
    ct_assert_text(ct_test_json_text(ct_row(ct_json_output("stats", "t.ctrace"), "budgets", "tick"),
                                     "culprit"),
                   "logger");
    ct_assert_contains(ct_command("check", "t.ctrace", "misses == 0")->out, words);
    ct_assert_contains(ct_command("check", "t.ctrace", "hazards == 0")->out, "FAIL  hazards == 0");
    ct_assert_text(ct_command_output("sql", "t.ctrace", "--csv",
                                     "select name, late, cause, culprit, inversion from miss"),
                   "name,late,cause,culprit,inversion\ntick,3610003,lock,logger,1\n");
    ct_command_output("report", "t.ctrace", "-o", "report.html");
    ct_assert_contains(ct_test_read("report.html", NULL), words);
    ct_assert_contains(ct_test_read("report.html", NULL), "\"wake-up\"");
}
