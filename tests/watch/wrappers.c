/* The wrappers change nothing for the program, and their evidence reaches the outputs. */
#include <signal.h>

#include "watch/fixture.h"

static void set_up(void)
{
    if (CT_THREAD_SANITIZER)
        cr_skip_test(
            "the wrappers run inside the sanitizer's, where it ignores the rings' atomics");
    run_alone();
}

TestSuite(wrappers, .init = set_up);

Test(wrappers, change_no_result_and_no_errno)
{
    if (CT_ANY_SANITIZER)
        cr_skip_test("a sanitizer reports the misuse whose results this compares");

    const char *unwatched = run_watched("results", TO_FILE)->out;

    ct_shell("rm -f new");
    ct_assert_text(run_watched("results", TO_CTRACE, WATCH_ALL)->out, unwatched);
    ct_assert_contains(unwatched, "lock again=35\n");
    ct_assert_contains(unwatched, "\nerrno=1234\n");
    ct_assert_text(
        ct_query("t.ctrace", "select distinct name from span where name like '%lock()' order by 1"),
        "pthread_mutex_lock()\npthread_mutex_timedlock()\npthread_rwlock_timedwrlock()\n");
}

#ifdef __GLIBC__
#define IS_CUT_BY_CANCELLATION "0"
#else /* musl does not unwind the stack of a cancelled thread */
#define IS_CUT_BY_CANCELLATION "1"
#endif

Test(wrappers, change_no_cancellation_point)
{
    if (CT_ANY_SANITIZER)
        cr_skip_test("a sanitizer's own wrappers do not survive a cancellation");
    run_watched("cancel", TO_CTRACE, WATCH_ALL);
    ct_assert_text(ct_query("t.ctrace", "select span.name, cut from span join thread using (tid) "
                                        "where thread.name = 'reader' order by ts desc limit 3"),
                   "read()," IS_CUT_BY_CANCELLATION "\nmalloc(),0\npthread_mutex_timedlock(),0\n");
}

Test(wrappers, keep_priority_inheritance)
{
    run_watched("inherit", TO_CTRACE, "CACTUS_TRACE_WATCH=locks");
    ct_assert_text(ct_query("t.ctrace", "select distinct value from arg where name = 'holder'"),
                   "holder\n");
}

static void assert_blames_logger(const char *trace)
{
    const json_t *miss = worst_miss(ct_json_output("why", trace));
    const json_t *parts = json_object_get(miss, "parts");
    size_t found = 0;

    for (size_t i = 0; i < json_array_size(parts); i++)
        found += strcmp(ct_test_json_text(json_array_get(parts, i), "cause"), "lock") == 0 &&
                 strcmp(ct_test_json_text(json_array_get(parts, i), "culprit"), "logger") == 0;
    cr_assert_eq(found, 1, "%s", ct_command_output("why", trace));
}

Test(wrappers, perfetto_shows_each_call_inside_the_tick)
{
    run_watched("late-tick", "CACTUS_TRACE_OUTPUT=t.json,t.pftrace", WATCH_ALL);
    for (const char *const *trace = CT_LIST("t.json", "t.pftrace"); *trace; trace++) {
        const char *const *rows = ct_perfetto_query(
            *trace, CT_LIST("select s.name from slice s join slice p on s.parent_id = p.id "
                            "where p.name = 'tick' and s.name like '%()' order by s.ts",
                            "select distinct string_value from args where key like '%.holder'"));

        /* A sanitizer has an allocator of its own, which comes first. */
        ct_assert_text(rows[0], CT_ANY_SANITIZER
                                    ? "pthread_mutex_lock()\nwrite()\n"
                                    : "pthread_mutex_lock()\nmalloc()\nfree()\nwrite()\n");
        ct_assert_text(rows[1], "logger\n");
    }
    assert_blames_logger("t.json");
}

Test(wrappers, only_what_is_listed_is_watched_and_only_on_registered_threads)
{
    run_watched("late-tick", TO_CTRACE, "CACTUS_TRACE_WATCH= Locks, ");
    ct_assert_text(ct_query("t.ctrace", "select name from span order by ts"),
                   "tick\npthread_mutex_lock()\n");
    run_watched("late-tick", "CACTUS_TRACE_OUTPUT=none.ctrace");
    ct_assert_text(ct_query("none.ctrace", "select name from span"), "tick\n");

    const json_t *miss = worst_miss(ct_json_output("why", "none.ctrace"));

    ct_assert_text(ct_test_json_text(miss, "cause"), "unknown");
    ct_assert_contains(ct_test_json_text(miss, "culprit"), "CACTUS_TRACE_WATCH=");
    ct_assert_failure(ct_command("check", "none.ctrace", "hazards == 0"), 2,
                      "CACTUS_TRACE_WATCH=locks,alloc,calls");
}

Test(wrappers, a_word_that_is_not_known_fails_init)
{
    ct_assert_failure(ct_run(.argv = CT_LIST(ct_test_built("tests/programs/watched"), "late-tick"),
                             .env = CT_LIST("CACTUS_TRACE_WATCH=locks,mallocs")),
                      1, "sched, locks, alloc, calls and stacks");
}

Test(wrappers, without_their_library_a_message_and_why_say_so)
{
    const struct ct_child *child =
        run_host(.argv = CT_LIST(ct_test_built("examples/gallery/gallery"), "usleep"),
                 .env = CT_LIST(TO_CTRACE, WATCH_ALL));

    ct_assert_contains(child->err,
                       "locks,alloc,calls will not be watched without the watch library");
    require_kernel_evidence(child);
    ct_assert_contains(ct_command_output("why", "t.ctrace"),
                       "the evidence needs LD_PRELOAD=libcactus_trace-watch.so.0");
}

Test(wrappers, work_beside_jemalloc)
{
    require_preloading();

    const struct ct_child *child =
        run_watched("jemalloc", TO_CTRACE, WATCH_ALL,
                    ct_test_format("LD_PRELOAD=%s:libjemalloc.so.2",
                                   ct_test_built("lib/libcactus_trace-watch.so.0")));

    cr_assert_geq(reported(child, "allocated"), 1 << 20);
    ct_assert_text(ct_query("t.ctrace", "select function from hazard where call = 'malloc'"),
                   "tick\n");
    ct_assert_contains(
        run_watched("jemalloc", TO_FILE, WATCH_ALL, "LD_PRELOAD=libjemalloc.so.2")->err,
        "another allocator comes before");
}

Test(wrappers, a_black_box_has_their_evidence)
{
    const char *box = ct_test_format("CACTUS_TRACE_BLACK_BOX=%s", ct_test_memory_dir());

    ct_assert_status(
        ct_run(.argv = CT_LIST(ct_test_built("tests/programs/watched"), "late-tick", "killed"),
               .env = CT_LIST(box, WATCH_ALL)),
        128 + SIGKILL);
    ct_command_output("recover", ct_test_memory_dir(), "-o", "t.ctrace");
    ct_assert_text(
        ct_query("t.ctrace", "select count(*) from span where name = 'pthread_mutex_lock()'"),
        "1\n");
    ct_assert_text(ct_query("t.ctrace", "select count(*) from miss_part where cause = 'lock'"),
                   "1\n");
}
