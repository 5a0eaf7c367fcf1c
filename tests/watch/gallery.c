/*
 * `why` names the cause and culprit of each fault in examples/gallery, as root and as an ordinary
 * user. The machine may add a stall of its own to a planted tick, and `why` is then right to name
 * that. So most of a run's planted ticks must be as expected, in one of a few runs.
 */
#include <grp.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "collect/perf_buffer.h"
#include "watch/fixture.h"

#define NOBODY 65534
#define RUNS 4
#define PLANTED_RIGHT_MIN 2 /* of 3 */

enum user {
    ROOT,
    ORDINARY,
    WITHOUT_PERF
};

struct expected {
    const char *cause, *culprit;
    const char *function; /* the innermost of the program's own in the stack, or NULL */
    const char *words;    /* a part of the explanation, or NULL */
};

static void become_ordinary(void)
{
    if (getuid() == 0 && (setgroups(0, NULL) != 0 || setgid(NOBODY) != 0 || setuid(NOBODY) != 0))
        _exit(77);
}

static bool may_watch_every_task(void)
{
    int fd = ct_perf_event_open((struct perf_event_attr){.config = PERF_COUNT_SW_DUMMY}, -1, 0);
    const bool is_allowed = fd >= 0;

    if (is_allowed)
        ct_fd_close(&fd);
    return is_allowed;
}

/* From a copy, which another user can reach. */
static void run_gallery(enum user user, const char *fault)
{
    if (user == ROOT && !may_watch_every_task())
        cr_skip_test("it needs root, with the capability CAP_PERFMON");
    ct_shell("here=$PWD; chmod a+x ..; chmod a+rwx .; cd '%s/..'; cp -L --parents bin/cactus-trace "
             "lib/libcactus_trace.so.0 lib/libcactus_trace-watch.so.0 examples/gallery/gallery "
             "\"$here\"; chmod -R a+rX \"$here\"",
             ct_test_built("bin"));

    const struct ct_child *child =
        ct_run(.argv = CT_LIST(ct_test_path("bin/cactus-trace"), "run", "-f", "-o", "t.ctrace",
                               "--", "examples/gallery/gallery", fault),
               .env = CT_LIST("CACTUS_TRACE_CONTROL=control"),
               .before_exec = user == ROOT       ? NULL
                              : user == ORDINARY ? become_ordinary
                                                 : forbid_perf);

    if (child->status == 77)
        cr_skip_test("%s", *child->err ? child->err : "the test cannot give up its privileges");
    ct_assert_status(child, 0);
    if (user != WITHOUT_PERF)
        require_kernel_evidence(child);
}

static bool is_as_expected(const json_t *miss, struct expected expected)
{
    return strcmp(ct_test_json_text(miss, "cause"), expected.cause) == 0 &&
           strcmp(ct_test_json_text(miss, "culprit"), expected.culprit) == 0 &&
           (!expected.function ||
            strncmp(joined(miss, "stack"), expected.function, strlen(expected.function)) == 0) &&
           (!expected.words || strstr(ct_test_json_text(miss, "text"), expected.words));
}

static size_t count_right(const json_t *why, struct expected expected)
{
    const char *planted = ct_query("t.ctrace", "select ts from span join arg on span_id = id "
                                               "where arg.name = 'planted' and value");
    const json_t *late = json_object_get(why, "late");
    size_t right = 0;

    for (size_t i = 0; i < json_array_size(late); i++) {
        const json_t *miss = json_array_get(late, i);

        right += strstr(planted, ct_test_format("%lld\n", (long long)ct_integer(miss, "at_ns"))) &&
                 is_as_expected(miss, expected);
    }
    return right;
}

static void assert_parts_add_up(void)
{
    ct_assert_text(ct_query("t.ctrace",
                            "select miss.id from miss join span using (name, ts) "
                            "join arg on span_id = span.id and arg.name = 'cactus_trace.wake_ns' "
                            "where span.dur + max(value, 0) != "
                            "(select sum(dur) from miss_part where miss_id = miss.id)"),
                   "");
}

static void check_fault(enum user user, const char *fault, struct expected expected)
{
    require_preloading();
    run_alone();
    for (int run = 0; run < RUNS; run++) {
        run_gallery(user, fault);
        assert_parts_add_up();
        if (count_right(ct_json_output("why", "t.ctrace"), expected) >= PLANTED_RIGHT_MIN)
            return;
    }
    cr_assert_fail("%s by %s was not found in:\n%.3000s", expected.cause, expected.culprit,
                   ct_command_output("why", "t.ctrace"));
}

#define CHECKS(user, fault, ...)                                                                   \
    {                                                                                              \
        check_fault(user, fault, (struct expected){.cause = __VA_ARGS__});                         \
    }
#define AS_ROOT(name, ...) Test(gallery_as_root, name) CHECKS(ROOT, __VA_ARGS__)
#define AS_USER(name, ...) Test(gallery_as_user, name) CHECKS(ORDINARY, __VA_ARGS__)
#define NO_PERF(name, ...) Test(gallery_without_perf, name) CHECKS(WITHOUT_PERF, __VA_ARGS__)
#define FAULT(...) AS_ROOT(__VA_ARGS__) AS_USER(__VA_ARGS__)

/* clang-format off */
FAULT(mutex, "mutex", "lock", "logger", "publish_state", "logger was in flush_log (locks.c:")
FAULT(inversion, "inversion", "lock", "logger", "publish_state", "itself preempted by planner")
FAULT(priority_inversion, "inversion", "lock", "logger", NULL, ": priority inversion")
FAULT(rwlock, "rwlock", "lock", "viewer", "update_map", "a read-write lock")
FAULT(two_causes, "two-causes", "lock", "logger", "publish_state", "blocked in usleep from publish_")
FAULT(std_mutex, "std-mutex", "lock", "config", "robot::Parameters::gain")
FAULT(pipe, "pipe", "call", "write", "send_telemetry")
FAULT(print, "printf", "call", "fprintf", "print_status")
FAULT(usleep, "usleep", "call", "usleep", "debounce_switch")
FAULT(short_usleep, "short-usleep", "call", "usleep", "settle_bus")
FAULT(busy_loop, "busy-loop", "call", "usleep", "pause_briefly")
FAULT(condition, "condition", "call", "pthread_cond_wait", "await_reply")
FAULT(future, "future", "call", "futex", "await_estimate")
FAULT(late_wake, "late-wake", "late_wake", "")
FAULT(page_faults, "page-faults", "page_fault", "clear_grid", "clear_grid")
FAULT(vector, "vector", "allocation", "robot::Path::append", NULL, "allocated 16 MiB")
FAULT(many_mallocs, "many-mallocs", "allocation", "build_index")
FAULT(locked_malloc, "locked-malloc", "allocation", "make_scratch", NULL, "allocated 32 MiB")
FAULT(slow_function, "slow-function", "code", "refit_model", "refit_model", "(cpu.c:")
FAULT(brief_function, "brief-function", "code", "recheck_limits")
FAULT(slow_span, "slow-span", "code", "solve")
FAULT(thread, "thread", "preempted", "vision")
FAULT(thread_at_release, "thread-at-release", "preempted", "vision")
AS_ROOT(program, "program", "preempted", "backup", NULL, "the program backup (process ")

NO_PERF(mutex, "mutex", "lock", "logger", "publish_state")
NO_PERF(pipe, "pipe", "call", "write", "send_telemetry")
NO_PERF(slow_function, "slow-function", "unknown", "perf_event_open (kernel.perf_event_paranoid=2)")
/* clang-format on */

Test(gallery_as_user, program)
{
    if (strtol(ct_test_read("/proc/sys/kernel/perf_event_paranoid", NULL), NULL, 10) < 1)
        cr_skip_test("this kernel lets any user name another program");
    check_fault(ORDINARY, "program",
                (struct expected){"preempted", "outside the process", .words = "CAP_PERFMON"});
}

static void check_healthy_loops(enum user user)
{
    require_preloading();
    for (const char *const *fault = CT_LIST("healthy", "healthy-lock"); *fault; fault++) {
        run_gallery(user, *fault);
        ct_assert_text(ct_command_output("why", "t.ctrace"),
                       "None of 40 ticks on control missed its deadline.\n\n"
                       "No hazards, with locks,alloc,calls watched.\n");
        ct_command_output("check", "t.ctrace", "hazards == 0", "misses == 0");
    }
}

static void check_hazard(enum user user)
{
    require_preloading();
    run_gallery(user, "hazard");

    const struct ct_child *check = ct_command("check", "t.ctrace", "misses == 0", "hazards == 0");

    ct_assert_status(check, 1);
    ct_assert_contains(check->out, "pass  misses == 0");
    ct_assert_contains(check->out, "tick calls fprintf in print_status (calls.c:");
    ct_assert_text(ct_query("t.ctrace", "select cause, call, function, count from hazard"),
                   "call,fprintf,print_status,40\n");
}

static void check_loop_that_stops(enum user user)
{
    require_preloading();
    run_gallery(user, "never-starts");

    const json_t *miss = worst_miss(ct_json_output("why", "t.ctrace"));

    ct_assert_contains(ct_test_json_text(miss, "text"), "never woke for its release, from usleep");
    cr_assert(json_is_true(json_object_get(miss, "unfinished")));
    ct_assert_contains(joined(miss, "stack"), "hang");
}

#define CHECK(name, check)                                                                         \
    Test(gallery_as_root, name)                                                                    \
    {                                                                                              \
        run_alone();                                                                               \
        check(ROOT);                                                                               \
    }                                                                                              \
    Test(gallery_as_user, name)                                                                    \
    {                                                                                              \
        run_alone();                                                                               \
        check(ORDINARY);                                                                           \
    }

CHECK(nothing_is_blamed_in_a_healthy_loop, check_healthy_loops)
CHECK(a_hazard_is_found_in_ticks_that_are_in_time, check_hazard)
CHECK(a_loop_that_stops_is_late, check_loop_that_stops)
