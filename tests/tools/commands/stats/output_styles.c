/* Tests of how `cactus-trace stats` prints text, CSV and JSON, and of its usage errors. */
#include "support/scripted/command_output.h"
#include "support/scripted/sample_traces.h"
#include "table/human_text.h"

Test(output_styles, durations_have_four_digits_and_never_a_thousand)
{
    ct_assert_text(ct_format_duration(999).text, "999 ns");
    ct_assert_text(ct_format_duration(1000).text, "1.000 us");
    ct_assert_text(ct_format_duration(99996).text, "100.0 us");
    ct_assert_text(ct_format_duration(999960).text, "1.000 ms");
    ct_assert_text(ct_format_duration(UINT64_MAX).text, "18446744073.7 s");
    ct_assert_text(ct_format_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
}

Test(output_styles, the_table_is_aligned)
{
    CT_TICKS("t.ctrace", 100, 20 * CT_US, 300);
    ct_assert_text(ct_command_output("stats", "t.ctrace", "--table", "spans"),
                   "span  count     total      self     min     p50       p99     p99.9       max"
                   "      max at\n"
                   "tick      3  20.40 us  20.40 us  100 ns  300 ns  20.00 us  20.00 us  20.00 us"
                   "  0.001000 s\n");
}

Test(output_styles, names_stay_text)
{
    ct_script_awkward("t.ctrace");

    const json_t *stats = ct_json_output("stats", "t.ctrace");
    const char *text = ct_command_output("stats", "t.ctrace"),
               *csv = ct_command_output("stats", "t.ctrace", "--csv");

    for (const char *const *name = ct_awkward_names; name[1]; name++)
        ct_assert_figure(ct_row(stats, "spans", *name), "count", 3);
    ct_row(stats, "loops", "bad \xef\xbf\xbd\xef\xbf\xbd bytes");
    cr_assert_null(strpbrk(text, "\x1b\x07\r\xff"));
    cr_assert_null(strpbrk(csv, "\x1b\x07\r\xff"));
    ct_assert_contains(text, "twice\\x0aand again");
    ct_assert_contains(csv, "\n'=cmd|' /C calc'!A0,3,");
    ct_assert_contains(csv, "\n\"'@SUM(1,2)\",3,");

    ct_test_write("t.csv", csv, strlen(csv));
    ct_assert_text(ct_shell("%s :memory: '.import --csv t.csv t' \"select count(*), sum(count), "
                            "max(iif(name like 'say%%', name, '')) from t\"",
                            ct_test_require("sqlite3")),
                   "9|27|say \"hi\", twice\nand again\n");
}

Test(output_styles, an_empty_trace_gives_empty_tables)
{
    ct_script_open("t.ctrace");
    ct_script_close(0);
    ct_assert_contains(ct_command_output("stats", "t.ctrace", "--json"), "\"spans\": [],");
    ct_assert_text(ct_command_output("stats", "t.ctrace"), "0 events in 0 ns, on 0 threads\n");
    ct_assert_text(ct_command_output("stats", "t.ctrace", "--csv", "--table", "instants"),
                   "name,count,first_at_ns\n");
}

Test(output_styles, only_text_has_a_default_limit_on_rows)
{
    ct_script_open("t.ctrace");

    uint32_t thread = ct_script_thread(100, "main");

    for (int i = 0; i < 1200; i++)
        ct_script_dynamic(thread, (uint64_t)i * 10, 5, ct_test_format("job %d", i));
    ct_script_close(20000);
    ct_assert_contains(ct_command_output("stats", "t.ctrace"),
                       "... and 1,150 more; --top 0 shows all");
    cr_assert_eq(
        ct_test_count(ct_command_output("stats", "t.ctrace", "--table=spans", "--top=0"), "\n"),
        1201);
    cr_assert_eq(json_array_size(ct_json_output("stats", "t.ctrace", "--table=spans")), 1200);
}

Test(output_styles, bad_input_and_bad_options_are_errors)
{
    CT_TICKS("t.ctrace", 1);
    ct_assert_failure(ct_command("stats", "t.ctrace", "--csv", "--json"), 2, "not both");
    ct_assert_failure(ct_command("stats", "t.ctrace", "--worst", "0"), 2, "from 1 to 100");

    const struct ct_child *missing = ct_command("stats", "none.ctrace", "--json");

    ct_assert_status(missing, 1);
    ct_assert_contains(missing->err, "none.ctrace: No such file");
    ct_assert_text(missing->out, "");
}
