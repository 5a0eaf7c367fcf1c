/* The option parser, and the search for a name that was mistyped. */
#include "cli/options.h"
#include "base/time.h"
#include "cli/nearest.h"
#include "cli/status.h"
#include "support/test.h"

static struct {
    bool force, verbose;
    const char *output;
    uint64_t size, seconds;
    struct ct_trace_time from;
    struct ct_arguments names, operands;
    struct ct_error error;
} got;

static bool dashed_operands;
static const struct ct_option *const options =
    CT_OPTIONS({"force", 'f', CT_OPTION_FLAG, &got.force, NULL, "", NULL},
               {"verbose", 'v', CT_OPTION_FLAG, &got.verbose, NULL, "", NULL},
               {"output", 'o', CT_OPTION_PATH, &got.output, "FILE", "", NULL},
               {"size", 0, CT_OPTION_SIZE, &got.size, "SIZE", "", NULL},
               {"seconds", 's', CT_OPTION_SECONDS, &got.seconds, "N", "", NULL},
               {"from", 0, CT_OPTION_TIME, &got.from, "TIME", "", NULL},
               {"name", 'n', CT_OPTION_LIST, &got.names, "NAME", "", "a b"});

static int parse(const char *line)
{
    static char *words[32];
    char *rest = ct_test_format("%s", line);
    size_t count = 0;

    while ((words[count] = strsep(&rest, " ")))
        count++;
    return ct_options_parse(options, dashed_operands, words, &got.operands, &got.error);
}

Test(options, come_in_any_order_and_spelling)
{
    cr_assert_eq(parse("one -fvoout --size=2k - -n a --name b -s 1.5 --from @7 -- -f"), 0);
    cr_assert(got.force && got.verbose);
    ct_assert_text(got.output, "out");
    cr_assert_eq(got.size, 2048);
    cr_assert_eq(got.seconds, 1500 * CT_MS);
    cr_assert(got.from.given && got.from.absolute && got.from.ns == 7);
    cr_assert_eq(got.names.count, 2);
    cr_assert_eq(got.operands.count, 3);
    ct_assert_text(got.operands.items[1], "-");
    ct_assert_text(got.operands.items[2], "-f");
    cr_assert_null(got.operands.items[3]);
    cr_assert_eq(got.operands.after_dashes, 1);
}

Test(options, mistakes_are_named)
{
    static const char *const cases[][2] = {
        {"--forec", "did you mean --force?"},
        {"--verb", "did you mean --verbose?"},
        {"-from 1s", "did you mean --from?"},
        {"-x", "unknown option '-x'"},
        {"--force=no", "--force takes no value"},
        {"-fo", "--output needs a value: FILE"},
        {"--output=", "it takes a file name"},
        {"--from 5", "--from cannot be '5'"},
        {"--from -1s", "--from cannot be '-1s'"},
        {"--size lots", "such as 64M"},
        {"-n c", "one of: a b"},
    };

    for (size_t i = 0; i < CT_COUNT(cases); i++) {
        cr_assert_eq(parse(cases[i][0]), -CT_EUSAGE, "%s", cases[i][0]);
        ct_assert_contains(got.error.text, cases[i][1]);
    }
}

Test(options, an_operand_may_start_with_a_dash_where_that_is_allowed)
{
    dashed_operands = true;
    cr_assert_eq(parse("-noisy -v -o x"), 0);
    cr_assert(got.verbose && got.operands.count == 1);
    ct_assert_text(got.operands.items[0], "-noisy");
}

Test(nearest, counts_a_swap_as_one_edit)
{
    struct ct_nearest nearest = {.wanted = "Tcik"};

    ct_nearest_offer(&nearest, "task");
    cr_assert_not(ct_nearest_is_close(&nearest));
    ct_nearest_offer(&nearest, "tick");
    ct_assert_text(nearest.best, "tick");
    cr_assert_eq(nearest.distance, 1);
    cr_assert(ct_nearest_is_close(&nearest));
}
