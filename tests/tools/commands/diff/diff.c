/* Tests of `cactus-trace diff`. */
#include "support/scripted/command_output.h"
#include "support/scripted/sample_traces.h"

/* Twenty periods. Every other tick starts `delay` late. `extra` names one of its inner spans. */
static void write_run(const char *file, int32_t pid, uint64_t solve, const char *extra,
                      uint64_t delay)
{
    ct_script_open(file);

    uint32_t thread = ct_script_thread(pid, "control");

    for (uint64_t i = 0; i <= 20; i++) {
        uint64_t at = i * CT_MS + i % 2 * delay;

        ct_script_begin(thread, at, "tick");
        ct_script_span(thread, at, 50 * CT_US, "sense");
        ct_script_span(thread, at + 50 * CT_US, solve, "solve");
        ct_script_span(thread, at + 250 * CT_US, 10 * CT_US, extra);
        ct_script_end(thread, at + 300 * CT_US);
    }
    ct_script_close(21 * CT_MS);
}

static void write_runs(void)
{
    write_run("a.ctrace", 100, 100 * CT_US, "old", 0);
    write_run("b.ctrace", 200, 125 * CT_US, "new", 500 * CT_US);
}

Test(diff, compares_span_by_span)
{
    write_runs();

    const json_t *diff = ct_json_output("diff", "a.ctrace", "b.ctrace");
    const json_t *solve = ct_row(diff, "spans", "solve");

    cr_assert_eq(solve, json_array_get(json_object_get(diff, "spans"), 0),
                 "the largest change leads");
    ct_assert_figure(solve, "a_p50_ns", 100 * CT_US);
    ct_assert_figure(solve, "b_p50_ns", 125 * CT_US);
    cr_assert_eq(json_real_value(json_object_get(solve, "p50_change_percent")), 25);
    ct_assert_text(ct_test_json_text(ct_row(diff, "spans", "old"), "only_in"), "A");
    ct_assert_text(ct_test_json_text(ct_row(diff, "spans", "new"), "only_in"), "B");
    cr_assert(json_is_null(json_object_get(ct_row(diff, "spans", "new"), "a_max_ns")));
    ct_assert_contains(ct_command_output("diff", "a.ctrace", "b.ctrace"),
                       "100.0 us  125.0 us  +25.0%");
    ct_assert_contains(ct_command_output("diff", "b.ctrace", "a.ctrace", "--csv"),
                       "\nsolve,,21,21,2625000,");
}

Test(diff, shows_a_loop_that_became_irregular)
{
    write_runs();

    const json_t *loop = ct_row(ct_json_output("diff", "a.ctrace", "b.ctrace"), "loops", "tick");

    ct_assert_figure(loop, "a_jitter_ns", 0);
    ct_assert_figure(loop, "b_jitter_ns", 500 * CT_US);
    ct_assert_failure(ct_command("diff", "a.ctrace", "b.ctrace", "--limit", "tick jitter +50%"), 1,
                      "tick went from 0 ns to 500.0 us");
}

Test(diff, a_limit_fails_when_a_figure_grows_past_it)
{
    write_runs();

    ct_assert_failure(ct_command("diff", "a.ctrace", "b.ctrace", "--limit", "p50 +24.9%"), 1,
                      "solve went from 100.0 us to 125.0 us (+25.0%)");
    ct_command_output("diff", "a.ctrace", "b.ctrace", "--limit", "solve p50 +25%", "--limit",
                      "sense max 0%");
    ct_command_output("diff", "b.ctrace", "a.ctrace", "--limit", "p99.9 +0%");
}

Test(diff, a_limit_that_matches_nothing_is_an_error)
{
    static const char *const limits[][2] = {
        {"slove p50 +5%", "did you mean 'solve'?"},
        {"old p50 +5%", "matches nothing in B"},
        {"flow:plan p50 +5%", "matches nothing in A"},
        {"solve p50 +5", "a limit is like"},
        {"", "a limit is like"},
        {"counter:x max +5%", "only spans, loops and flows"},
    };

    write_runs();
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++)
        ct_assert_failure(ct_command("diff", "a.ctrace", "b.ctrace", "--limit", limits[i][0]), 2,
                          limits[i][1]);
    ct_assert_failure(ct_command("diff", "a.ctrace", "none.ctrace"), 2,
                      "none.ctrace: No such file");
}

Test(diff, a_run_equals_itself_in_either_format)
{
    const json_t *row;
    size_t index;

    ct_script_robot("t.ctrace", true);
    ct_command_output("convert", "t.ctrace", "-o", "t.json");

    const json_t *diff = ct_json_output("diff", "t.ctrace", "t.json");

    cr_assert_eq(json_array_size(json_object_get(diff, "spans")), 6);
    json_array_foreach(json_object_get(diff, "spans"), index, row)
        ct_assert_figure(row, "a_total_ns", ct_integer(row, "b_total_ns"));
    ct_assert_figure(ct_row(diff, "flows", "plan"), "b_count", 200);
}

Test(diff, names_stay_text)
{
    ct_script_awkward("t.ctrace");
    cr_assert_null(strpbrk(ct_command_output("diff", "t.ctrace", "t.ctrace"), "\x1b\x07\r\xff"));
    ct_assert_contains(ct_command_output("diff", "t.ctrace", "t.ctrace", "--csv"), "\n'=cmd");
}
