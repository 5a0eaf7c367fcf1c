#include "tools/gaps/fixture.h"

void record_steps(const char *shell, const char *output)
{
    ct_run(.argv = CT_LIST("sh", "-c", ct_test_format("%s; exec \"$0\"", shell),
                           ct_test_built("tests/programs/long_spans")),
           .env = CT_LIST(ct_test_format("CACTUS_TRACE_OUTPUT=%s", output)));
}

const char *causes_of_gaps(const char *trace)
{
    return ct_query(trace, "select cause from gap");
}

void assert_incomplete(const char *trace, const char *rule, const char *cause)
{
    const struct ct_child *check = ct_command("check", trace, rule, "drops == 0");
    const json_t *stats = ct_json_output("stats", trace);

    ct_assert_status(check, 1);
    ct_assert_contains(check->out, ct_test_format("pass  %s", rule));
    ct_assert_status(ct_command("check", trace, rule, "gaps <= 1"), 0);
    ct_assert_figure(stats, "gap_count", 1);
    ct_assert_text(ct_test_json_text(json_array_get(json_object_get(stats, "gaps"), 0), "cause"),
                   cause);
}
