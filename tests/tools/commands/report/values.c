/* What the report says and draws is true, and it says what it leaves out. */
#include "base/compiler.h"
#include "tools/commands/report/fixture.h"

static void put_budgeted(uint32_t thread, uint64_t time, uint64_t duration, const char *name,
                         uint64_t budget)
{
    ct_script_begin_budget(thread, time, name, budget);
    ct_script_end(thread, time + duration);
}

Test(values, the_verdict_has_every_span_and_loop_with_the_worst_first)
{
    ct_script_open("t.ctrace");
    for (uint64_t span = 0; span < 5; span++) {
        const char *name = ct_test_format("stage%d", (int)span);
        const uint32_t thread = ct_script_thread(100, name);

        /* The first misses most often, and the last only once, but by most. */
        for (uint64_t i = 0; i < 100; i++)
            put_budgeted(thread, i * 100 * CT_MS + (i > 50 && span == 2 ? CT_SECOND : 0),
                         span == 4 && i == 7               ? 51 * CT_MS
                         : i < (span ? 1 : 98) && span < 4 ? CT_MS + (span + 1) * CT_US
                                                           : 100,
                         name, CT_MS);
    }
    ct_script_close(12 * CT_SECOND);
    report("t.ctrace");

    const char *const *read =
        use_page(VERDICT, "text #verdict .bad b", "text #verdict .warn b", "text .summary p");

    ct_assert_text(read[0],
                   "5 spans missed their budgets 102 times; the worst was stage4, by 50.00 ms");
    ct_assert_text(read[1], "stage4|stage3|stage2|stage1|stage0");
    ct_assert_text(read[2], "stage2");
    ct_assert_contains(read[3], "stage4 took 51.00 ms at 0.700000 s");
}

/* Samples of one counter in a trace of 10 s: a time in ms and a value, and so on. */
static void write_counter(const int64_t *samples, size_t count)
{
    ct_shell("rm -f t.ctrace");
    ct_script_open("t.ctrace");

    const uint32_t thread = ct_script_thread(100, "main");

    for (size_t i = 0; i < count; i += 2)
        ct_script_mark(CT_COUNTER, thread, (uint64_t)samples[i] * CT_MS, "level", samples[i + 1]);
    ct_script_close(10 * CT_SECOND);
    report("t.ctrace");
}

#define WRITE_COUNTER(...)                                                                         \
    write_counter((const int64_t[]){__VA_ARGS__}, CT_COUNT(((const int64_t[]){__VA_ARGS__})))

Test(values, a_counter_keeps_its_last_value)
{
    WRITE_COUNTER(0, 10, 3001, 40, 3002, 0, 8000, 30);

    const char *const *read = use_page("line", "hover .counter svg", TIP);

    ct_assert_text(read[0], "10 10 10 0 0 0 0 0 30 30");
    cr_assert_str_eq(strrchr(read[1], '|'), "|0");
    WRITE_COUNTER(0, 0, 2001, 1, 2002, 0);
    ct_assert_text(use_page("line")[0], "0 0 0 0 0 0 0 0 0 0");
}

Test(values, large_numbers_have_all_their_digits)
{
    WRITE_COUNTER(0, 1234567891, 9000, 10000000);

    const char *const *read =
        use_page("hover .counter svg", TIP, "text .counter .tick.end", "text #table-counters td");

    ct_assert_contains(read[0], "|1,234,567,891");
    ct_assert_text(read[1], "0|500,000,000|1,000,000,000");
    ct_assert_contains(read[2], "|622283946|");
}

Test(values, a_span_just_over_its_budget_is_red_everywhere)
{
    ct_script_open("t.ctrace");

    const uint32_t thread = ct_script_thread(100, "main");

    for (uint64_t i = 0; i < 100; i++)
        put_budgeted(thread, i * CT_MS,
                     i == 50   ? 501 * CT_US
                     : i == 49 ? 499 * CT_US
                               : 10 * CT_US,
                     "tick", 500 * CT_US);
    ct_script_close(100 * CT_MS);
    report("t.ctrace");

    const char *const *read =
        use_page("count .gantt .span.over", "count .bin.over", "count .miss", "count .case.over",
                 "hover .bin.over", TIP, "hover .case.over", TIP, "text .latency figcaption");

    for (int i = 0; i < 4; i++)
        ct_assert_text(read[i], "1");
    cr_assert(strncmp(read[4], "2 of 100|", 9) == 0 && strstr(read[4], "|1 over budget"), "%s",
              read[4]);
    ct_assert_contains(read[5], "tick took 501.0 us at 0.050000 s on main");
    ct_assert_contains(read[6], "(both axes are logarithmic); misses are red|over time: the mean, "
                                "and the least to the most (logarithmic)");
}

static const char *const *read_threads(int count)
{
    ct_shell("rm -f t.ctrace");
    ct_script_open("t.ctrace");
    for (int i = 0; i < count; i++)
        ct_script_span(ct_script_thread(100, ct_test_format("worker %d", i)), CT_MS, CT_MS, "work");
    ct_script_close(3 * CT_MS);
    report("t.ctrace");
    return use_page("count .gantt .lane", "text .omissions");
}

Test(values, threads_that_are_left_out_are_counted_with_a_command_that_shows_them)
{
    const char *const *read = read_threads(30);

    ct_assert_text(ct_test_format("%s%s", read[0], read[1]), "30");
    read = read_threads(70);
    ct_assert_text(read[0], "64");
    ct_assert_contains(read[1], "all those of 6 threads. To see all: cactus-trace convert ");
    ct_shell("'%s'%s --format ctrace", ct_test_built("bin/cactus-trace"),
             strstr(read[1], " convert "));
    ct_assert_figure(ct_row(ct_json_output("stats", "case.pftrace"), "spans", "work"), "count", 70);
}

Test(values, rows_that_are_left_out_are_counted)
{
    ct_script_open("t.ctrace");

    const uint32_t thread = ct_script_thread(100, "main");

    for (uint64_t i = 0; i < 30000; i++)
        ct_script_dynamic(thread, 10 * i, 5, ct_test_format("%0100d", (int)i));
    ct_script_close(CT_MS);

    const char *page = report("t.ctrace");
    const char *note = strstr(page, "The page has no room for ");

    cr_assert(strlen(page) < 5000000 && note);
    ct_assert_contains(
        note, ct_test_format(
                  "for %zu,%03zu more rows. <code>cactus-trace stats FILE --top 0 --table spans",
                  (30000 - ct_test_count(page, "<tr><td")) / 1000,
                  (30000 - ct_test_count(page, "<tr><td")) % 1000));
}

Test(values, warnings_and_errors_are_listed_with_their_times)
{
    ct_script_open("t.ctrace");

    const uint32_t thread = ct_script_thread(100, "main");

    ct_script_log(thread, CT_MS, CT_INFO, "started");
    ct_script_log(thread, 2 * CT_MS, CT_WARN, "battery <low>");
    for (uint64_t i = 0; i < 1500; i++)
        ct_script_log(thread, 3 * CT_MS + i, CT_WARN, "slow");
    ct_script_log(thread, 4 * CT_MS, CT_ERROR, "motor 3 is stuck");
    ct_script_close(CT_SECOND);
    report("t.ctrace");

    const char *const *read =
        use_page("text #table-log tbody tr:first-child td", "focus #table-log .filter",
                 "type error", "text #table-log td", "text #table-log .note");

    ct_assert_text(read[0], "0.002000 s|warn|battery <low>|main");
    ct_assert_text(read[1], "0.004000 s|error|motor 3 is stuck|main");
    ct_assert_contains(read[2], "no room for 501 more rows");
}
