#include "tools/commands/report/fixture.h"

#define STEPS_MAX 60

const char *report(const char *trace)
{
    ct_command_output("report", trace, "-f", "-o", "report.html");
    return ct_test_read("report.html", NULL);
}

const char *const *use_page_with(const char *const *steps)
{
    const char *argv[3 + STEPS_MAX + 1] = {
        ct_test_require("node"), ct_test_source("tests/tools/commands/report/use_page.js"),
        ct_test_path("report.html")};
    const char **texts = ct_test_keep(calloc(STEPS_MAX, sizeof *texts));

    ct_test_require("chromium");
    for (size_t i = 0; steps[i]; i++) {
        cr_assert_lt(i, STEPS_MAX);
        argv[3 + i] = steps[i];
    }

    const json_t *read = ct_test_json(ct_output_of(ct_run(.argv = argv, .timeout_s = 150)));

    for (size_t i = 0; i < json_array_size(read); i++)
        texts[i] = json_string_value(json_array_get(read, i));
    return texts;
}
