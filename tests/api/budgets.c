/* Spans with budgets, and the time off the CPU that explains an overrun. */
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/time.h"
#include "collect/context_switches.h"
#include "support/seccomp.h"
#include "trace.h"

#define PAGES 50

static int64_t field(json_t *event, const char *key)
{
    cr_assert(ct_trace_arg(event, key), "the event has no %s", key);
    return json_integer_value(ct_trace_arg(event, key));
}

static void sleep_for(uint64_t ns)
{
    struct timespec time = ct_timespec(ns);

    nanosleep(&time, NULL);
}

static json_t *last_overrun(json_t *trace)
{
    json_t *overruns = ct_trace_select(trace, "i", "cactus_trace.overrun");

    cr_assert_gt(json_array_size(overruns), 0);
    return json_array_get(overruns, json_array_size(overruns) - 1);
}

Test(budgets, only_a_span_that_ran_over_is_marked)
{
    ct_trace_begin();
    {
        CACTUS_TRACE_SCOPE_BUDGET("in time", UINT64_MAX);
        CACTUS_TRACE_SCOPE_BUDGET("late", CT_US);
        sleep_for(CT_MS);
    }

    json_t *trace = ct_trace_end();
    json_t *overrun = last_overrun(trace);

    ct_assert_contains(ct_trace_outline(trace, "main"), "in time(late(cactus_trace.overrun");
    ct_assert_text(json_string_value(ct_trace_arg(overrun, "span")), "late");
    cr_assert_eq(field(overrun, "budget_ns"), CT_US);
    cr_assert_eq(field(overrun, "elapsed_ns"), ct_trace_ns(ct_trace_only(trace, "late"), "dur"));
    cr_assert_not(ct_trace_arg(overrun, "blocked_ns"));
}

Test(budgets, a_spent_one_is_shown_as_zero_and_missed)
{
    volatile int64_t left = -5;
    volatile int minus_one = -1;
    volatile uint64_t deadline = 100, now = 105;
    volatile double real_left = -0.5e9;

    ct_trace_begin();
    {
        CACTUS_TRACE_SCOPE_BUDGET("spent", left);
        CACTUS_TRACE_SCOPE_BUDGET("spent", minus_one);
        CACTUS_TRACE_SCOPE_BUDGET("spent", -1L);
        CACTUS_TRACE_SCOPE_BUDGET("spent", INT64_MIN);
        CACTUS_TRACE_SCOPE_BUDGET("spent", deadline - now);
        CACTUS_TRACE_SCOPE_BUDGET("spent", real_left);
        CACTUS_TRACE_SCOPE_BUDGET("spent", -1.0F);
        CACTUS_TRACE_SCOPE_BUDGET("spent", NAN);
        CACTUS_TRACE_SCOPE_BUDGET("spent", 0);
        cactus_trace_begin_budget(cactus_trace_label_get("spent", "", "", "", 0), minus_one);
        cactus_trace_end();
        /* What another language passes, or a program that was built with the released header. */
        (cactus_trace_begin_budget)(cactus_trace_label_get("spent", "", "", "", 0), (uint64_t)left);
        cactus_trace_end();
    }

    json_t *trace = ct_trace_end();
    json_t *spans = ct_trace_select(trace, "X", "spent");
    json_t *overruns = ct_trace_select(trace, "i", "cactus_trace.overrun");
    size_t missed = 0;

    cr_assert_eq(json_array_size(spans), 11);
    for (size_t i = 0; i < json_array_size(spans); i++)
        cr_assert_eq(field(json_array_get(spans, i), "budget_ns"), 0, "span %zu", i);
    for (size_t i = 0; i < json_array_size(overruns); i++) {
        cr_assert_eq(field(json_array_get(overruns, i), "budget_ns"), 0);
        missed += !ct_trace_arg(json_array_get(overruns, i), "still_open");
    }
    cr_assert_eq(missed, 11);
}

Test(budgets, a_vast_one_is_never_missed)
{
    volatile uint64_t no_deadline = UINT64_MAX;
    int evaluations = 0;

    ct_trace_begin();
    {
        CACTUS_TRACE_SCOPE_BUDGET("vast", no_deadline);
        CACTUS_TRACE_SCOPE_BUDGET("vast", INT64_MAX - evaluations++);
        CACTUS_TRACE_SCOPE_BUDGET("vast", 1e19);
        CACTUS_TRACE_SCOPE_BUDGET("vast", INFINITY);
    }

    json_t *trace = ct_trace_end();
    json_t *spans = ct_trace_select(trace, "X", "vast");

    cr_assert_eq(evaluations, 1);
    ct_assert_text(ct_trace_outline(trace, "main"), "vast(vast(vast(vast)))");
    for (size_t i = 0; i < json_array_size(spans); i++)
        cr_assert_eq(field(json_array_get(spans, i), "budget_ns"), INT64_MAX);
}

Test(budgets, a_hung_span_is_marked_once_while_it_is_open)
{
    ct_trace_begin();
    {
        CACTUS_TRACE_SCOPE_BUDGET("hung", CT_MS);
        ct_wait_until(strstr(ct_test_read("trace.json", NULL), "\"still_open\":true"));
        cr_assert_eq(cactus_trace_flush(), 0);
    }

    json_t *trace = ct_trace_end();

    ct_assert_text(ct_trace_outline(trace, "main"),
                   "hung(cactus_trace.overrun cactus_trace.overrun)");
    cr_assert_not(ct_trace_arg(last_overrun(trace), "still_open"));
}

static void begin_watched(void)
{
    struct ct_perf_buffer probe;

    if (ct_context_switches_open(&probe, gettid()) != 0)
        cr_skip_test("this kernel or sandbox refuses perf_event_open");
    ct_perf_buffer_close(&probe);
    ct_trace_begin(.sched = "on");
}

Test(sched, an_overrun_says_how_long_it_blocked_and_how_often_it_faulted)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *memory =
        mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    begin_watched();
    sleep_for(20 * CT_MS); /* outside the span, so it must not count */
    {
        CACTUS_TRACE_SCOPE_BUDGET("tick", CT_MS);
        sleep_for(10 * CT_MS);
        for (size_t i = 0; i < PAGES; i++)
            memory[i * page] = 1;
    }

    json_t *trace = ct_trace_end();
    json_t *overrun = last_overrun(trace);

    cr_assert_gt(field(overrun, "blocked_ns") + field(overrun, "preempted_ns"), 9000000);
    cr_assert_gt(field(overrun, "blocked_ns"), 0);
    cr_assert_leq(field(overrun, "blocked_ns") + field(overrun, "preempted_ns"),
                  field(overrun, "elapsed_ns"));
    cr_assert_geq(field(overrun, "page_faults"), PAGES);
    cr_assert_geq(ct_test_count(ct_trace_outline(trace, "main (off CPU)"), "blocked"), 2);
    ct_perfetto_query("trace.json", NULL);
}

static atomic_bool hog_may_start, hog_is_done;

static void *hog(void *unused)
{
    (void)unused;
    while (!atomic_load_explicit(&hog_may_start, memory_order_relaxed))
        continue;

    uint64_t until = ct_time_of(CLOCK_THREAD_CPUTIME_ID) + 5 * CT_MS;

    while (ct_time_of(CLOCK_THREAD_CPUTIME_ID) < until)
        continue;
    atomic_store(&hog_is_done, true);
    return NULL;
}

Test(sched, an_overrun_says_how_long_it_was_preempted)
{
    cpu_set_t one = {0};
    pthread_t thread;

    begin_watched();
    CPU_SET(sched_getcpu(), &one);
    cr_assert_eq(sched_setaffinity(0, sizeof one, &one), 0);
    cr_assert_eq(pthread_create(&thread, NULL, hog, NULL), 0);
    {
        /* On one CPU, the hog's 5 ms can only come out of this span. */
        CACTUS_TRACE_SCOPE_BUDGET("tick", CT_MS);
        atomic_store(&hog_may_start, true);
        while (!atomic_load_explicit(&hog_is_done, memory_order_relaxed))
            continue;
    }
    pthread_join(thread, NULL);

    json_t *trace = ct_trace_end();

    cr_assert_gt(field(last_overrun(trace), "preempted_ns"), 4000000);
    ct_assert_contains(ct_trace_outline(trace, "main (off CPU)"), "preempted");
}

static void other_thread(void)
{
    CACTUS_TRACE_SCOPE("other");
}

Test(sched, a_refusal_is_reported_once_with_its_remedy)
{
    if (!ct_test_forbid_perf())
        cr_skip_test("there is no seccomp here to make the kernel refuse");
    ct_trace_begin(.sched = "on");
    ct_on_thread("other", other_thread);
    ct_assert_text(ct_trace_outline(ct_trace_end(), "other"), "other");
    cr_assert_eq(ct_test_count(ct_trace_messages(), "perf_event_paranoid"), 1, "%s",
                 ct_trace_messages());
}
