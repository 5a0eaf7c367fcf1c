/* The report in the hands of a reader: by mouse, by keyboard and by touch, and on a phone. */
#include "tools/commands/report/fixture.h"

#define BAR ".gantt .span"
#define BAR_WIDTH "width .gantt .span"
#define NAMES "text #table-spans tbody tr:nth-child(-n+2) td:first-child"
#define READOUT "text .readout div"

static double number(const char *text)
{
    return strtod(text, NULL);
}

static void report_robot(void)
{
    ct_script_robot("t.ctrace", true);
    report("t.ctrace");
}

Test(interaction, the_mouse_moves_and_zooms_the_gantt_chart)
{
    report_robot();

    const char *const *read =
        use_page("left " BAR, BAR_WIDTH, "hover " BAR, TIP, "drag " BAR, "left " BAR, "wheel " BAR,
                 BAR_WIDTH, "click .fit", BAR_WIDTH, "click .zoom-in", BAR_WIDTH, "click .all",
                 "text .gantt .tick");

    ct_assert_text(read[2], "tick|1.4 ms, over its budget|at 1.230100 s");
    cr_assert_float_eq(number(read[3]), number(read[0]) + 50, 1);
    cr_assert_lt(number(read[4]), 0.9 * number(read[1]));
    cr_assert_float_eq(number(read[5]), number(read[1]), 0.1);
    cr_assert_gt(number(read[6]), 1.2 * number(read[1]));
    ct_assert_contains(read[7], "-1 ms");
}

Test(interaction, the_keyboard_zooms_and_reads_each_item)
{
    report_robot();

    const char *const *read =
        use_page("focus .gantt", BAR_WIDTH, "keys -", BAR_WIDTH, "keys 0 n", READOUT, "keys n n",
                 READOUT, "keys p ArrowDown n", READOUT, "keys Escape", READOUT);

    cr_assert_float_eq(number(read[1]), number(read[0]) / 1.5, 1);
    ct_assert_text(read[2], "tick; 1.4 ms, over its budget; at 1.230100 s");
    ct_assert_text(read[3], "solve; 1.34 ms; at 1.230135 s");
    ct_assert_contains(read[4], "at 1.231");
    ct_assert_contains(read[4], "on planner: 60 us");
    ct_assert_text(read[5], "");
}

Test(interaction, a_finger_taps_for_values_and_pinches_to_zoom)
{
    report_robot();

    const char *const *read =
        use_page("window 390", "click .zoom-out", "tap " BAR ".over", READOUT, TIP,
                 "width " BAR ".over", "pinch .gantt", "width " BAR ".over", "tap .bin.over", TIP);

    ct_assert_text(read[0], "tick; 1.4 ms, over its budget; at 1.230100 s");
    ct_assert_contains(read[1], "tick|1.4 ms");
    cr_assert_float_eq(number(read[3]), 2 * number(read[2]), 3);
    ct_assert_contains(read[4], "1 over budget");
}

Test(interaction, each_case_has_an_address)
{
    report_robot();

    const char *const *read = use_page(
        "click .choice:nth-child(2)", "address", "reload", "text .summary p",
        "click #verdict .bad a", "text .summary p", "click .case:not(.over)", "text .summary p");

    ct_assert_text(read[0], "#span-101-700100000-560000");
    ct_assert_contains(read[1], "tick took 560.0 us at 0.700100 s");
    ct_assert_contains(read[2], "tick took 1.400 ms at 1.230100 s");
    ct_assert_contains(read[3], "tick took 140.0 us");
}

Test(interaction, one_of_many_flows_can_be_picked_out_and_followed)
{
    ct_script_subscribers("t.ctrace");
    report("t.ctrace");

    const char *const *read =
        use_page("click #verdict li:last-child a", "text .summary p", "text .hops div",
                 "count .flow.followed", "count .flow.faint", "focus .flows", "keys ArrowDown",
                 READOUT, "focus .gantt", "keys Enter n n", READOUT);

    ct_assert_contains(read[0], "the flow imu took 65.00 ms at 0.500000 s");
    ct_assert_contains(read[1], "imu->logger took 65.00 ms (usually 15.00 ms): 62.00 ms waiting");
    ct_assert_text(read[2], "3");
    cr_assert_gt(number(read[3]), 10);
    ct_assert_contains(read[4], "begin of flow 0x33");
    ct_assert_contains(read[4], "imu \xE2\x86\x92 filter on fusion: 2 ms");
    ct_assert_contains(read[5], "fused; end of flow 0x33, 5 ms after its begin");
}

/* 300 spans, of which the one with the least time in all has the largest maximum. */
static void report_many_spans(const char *prefix)
{
    ct_script_open("t.ctrace");

    const uint32_t thread = ct_script_thread(100, prefix);

    for (uint64_t i = 0; i < 300; i++)
        for (uint64_t k = 0; k < (i == 299 ? 1 : 10); k++)
            ct_script_span(thread, (10 * i + k) * CT_MS * 2,
                           i == 299 ? 1500 * CT_US : (900 - i) * CT_US,
                           ct_test_format("%s%d", prefix, (int)i));
    ct_script_close(7 * CT_SECOND);
    report("t.ctrace");
}

Test(interaction, tables_sort_and_filter_over_all_their_rows)
{
    report_many_spans("s");

    const char *const *read =
        use_page(NAMES, "text #table-spans .status", "click #table-spans th:nth-child(9) button",
                 NAMES, "click #table-spans th:nth-child(9) button", NAMES,
                 "click #table-spans th:first-child button", "click #table-spans .more",
                 "count #table-spans tbody tr", "focus #table-spans .filter", "type S29", NAMES,
                 "count #table-spans tbody tr");

    ct_assert_text(read[0], "s0|s1");
    ct_assert_text(read[1], "100 of 300 rows Show more");
    ct_assert_text(read[2], "s299|s0");
    ct_assert_text(read[3], "s298|s297");
    ct_assert_text(read[4], "300");
    ct_assert_text(read[5], "s29|s290");
    ct_assert_text(read[6], "11");
}

/* use_page.js fails if the page is too wide, or if labels touch. */
Test(interaction, on_a_phone_long_names_fit_and_stay_in_view)
{
    const char *const name = "#table-spans tbody td:first-child";
    const char *prefix = "";

    for (int i = 0; i < 8; i++)
        prefix = ct_test_format("%srobot::Controller<std::vector<double>>::", prefix);
    report_many_spans(prefix);

    const char *const *read =
        use_page("window 390", ct_test_format("left %s", name), "scroll #table-spans .rows",
                 ct_test_format("left %s", name), ct_test_format("width %s", name),
                 ct_test_format("tap %s", name), TIP);

    ct_assert_text(read[1], read[0]);
    cr_assert_lt(number(read[2]), 390 / 2.0);
    ct_assert_text(read[3], ct_test_format("%s0", prefix));
}
