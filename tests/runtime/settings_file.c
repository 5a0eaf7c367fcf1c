/* The administrator's file, in a mount namespace whose SYSCONFDIR holds nothing else. */
#include <errno.h>

#include "runtime/fixture.h"
#include "runtime/settings_file.h"

#define INSTALL "mount -t tmpfs none " CT_SYSCONFDIR "; install -m %s settings " CT_SETTINGS_FILE

static struct ct_child *run_with(const char *mode, const char *text, const char *variable)
{
    ct_shell("rm -f *.json");
    ct_test_write("settings", text, strlen(text));
    return run_host(.argv = unshared("", ct_test_format(INSTALL, mode),
                                     CT_LIST(host("settings"), "late", "option.json")),
                    .env = CT_LIST(SMALL, variable));
}

static void assert_writes(const char *text, const char *variable, const char *file)
{
    const struct ct_child *child = run_with("644", text, variable);

    cr_assert_eq(reported(child, "init"), 0, "%s", child->err);
    ct_assert_text(ct_shell("ls *.json"), ct_test_format("%s\n", file));
}

Test(settings_file, wins_over_an_option_and_loses_to_a_variable)
{
    assert_writes("OUTPUT=file.json\n", NULL, "file.json");
    assert_writes("OUTPUT=file.json\n", "CACTUS_TRACE_OUTPUT=variable.json", "variable.json");
    assert_writes("OUTPUT=file.json\nOUTPUT=\n", NULL, "option.json");
    assert_writes("", NULL, "option.json");
}

Test(settings_file, is_read_as_people_type_it)
{
    for (const char *const *text =
             CT_LIST("output = \"a #1.json\"  # for the robot\n",
                     "\xEF\xBB\xBF# mine\r\n\r\n  export CACTUS_TRACE_OUTPUT='a #1.json'\r\n",
                     "START=on\rOUTPUT\xC2\xA0=\t\"a #1.json\"\r");
         *text; text++)
        assert_writes(*text, NULL, "a #1.json");
}

Test(settings_file, a_section_holds_for_its_program_alone)
{
    const char *others =
        "OUTPUT=all.json\n[/bin/sh]\nOUTPUT=sh.json\n[/no/such/program]\nRING=bad\n";

    assert_writes(others, NULL, "all.json");
    assert_writes(ct_test_format("%s[ %s ]\nOUTPUT=mine.json\n", others, host("settings")), NULL,
                  "mine.json");
}

Test(settings_file, a_mistake_is_named_with_its_line)
{
    static const char *const mistakes[][2] = {
        {"OUPUT=a.json", "there is no setting \"OUPUT\""},
        {"RING=big", "RING is \"big\", but takes"},
        {"OUTPUT a.json", "\"OUTPUT a.json\" is neither NAME=VALUE nor"},
        {"OUTPUT=\xE2\x80\x9C"
         "a.json\xE2\x80\x9D",
         "the quotes are not a pair"},
        {"[robot]", "a section needs the full path of a program"},
    };

    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
        const struct ct_child *child =
            run_with("644", ct_test_format("# mine\n%s\n", mistakes[i][0]), "CACTUS_TRACE_RING");

        cr_assert_eq(reported(child, "init"), -EINVAL);
        ct_assert_contains(child->err,
                           ct_test_format(CT_SETTINGS_FILE ", line 2: %s", mistakes[i][1]));
    }
}

Test(settings_file, is_ignored_if_others_can_write_to_it)
{
    ct_assert_contains(run_with("664", "OUTPUT=file.json\n", NULL)->err,
                       "is ignored: it must be a file of root's");
    ct_assert_text(ct_shell("ls *.json"), "option.json\n");
}
