/* A program that gains privileges at exec, run by an ordinary user. */
#include <unistd.h>

#include "runtime/fixture.h"
#include "runtime/settings_file.h"

#define NICE "setcap cap_sys_nice,cap_ipc_lock+ep program"
#define AS_NOBODY "setpriv --reuid=65534 --regid=65534 --clear-groups "
#define FILE_WITH(text) "; echo " text " >" CT_SETTINGS_FILE
#define IGNORING "ignoring CACTUS_TRACE_OUTPUT, since this program "

/*
 * Runs `prepare` as root and `command` as nobody, in a file system that allows privileges and that
 * nobody can reach. The output is the names of the traces that this leaves.
 */
static struct ct_child *run(const char *prepare, const char *command, const char *variable)
{
    if (CT_ANY_SANITIZER)
        cr_skip_test("a sanitizer cannot read its own process once that has privileges");
    ct_test_require("setcap");
    if (getuid() != 0 ||
        ct_run(.argv = CT_LIST("sh", "-c", "unshare --mount " AS_NOBODY "true"))->status != 0)
        cr_skip_test("it takes root to give a program privileges");

    const char *script = ct_test_format(
        "exec 3<'%s' 4<'%s'; mount -t tmpfs none /tmp; mount -t tmpfs none " CT_SYSCONFDIR
        "; cd /tmp\n"
        "umask 022; cat <&3 >program; cat <&4 >cactus-trace; chmod +x program cactus-trace\n"
        "%s\n"
        "./program || [ $? != 126 ] || { echo 'the bounding set lacks the capability'; exit 77; "
        "}\n" AS_NOBODY "%s; ls | sed -n '/json$/p'",
        host("settings-static"), ct_test_built("bin/cactus-trace"), prepare, command);

    return run_host(.argv = CT_LIST("unshare", "--mount", "sh", "-ec", script),
                    .env = CT_LIST("XDG_RUNTIME_DIR", "TMPDIR", variable));
}

static void assert_ignores(const char *prepare, const char *trust, const char *reason)
{
    const struct ct_child *child =
        run(prepare, ct_test_format("./program privileged %s", trust), TO_FILE);

    ct_assert_text(child->out, "");
    cr_assert_eq(ct_test_count(child->err, ct_test_format(IGNORING "%s", reason)), 1, "%s",
                 child->err);
}

Test(privileges, the_variables_are_ignored_and_that_is_said_once)
{
    assert_ignores(NICE, "", "has file capabilities. Root can give settings in " CT_SETTINGS_FILE);
    ct_assert_text(run(NICE, "./program privileged", NULL)->err, "");
}

Test(privileges, a_variable_cannot_ask_for_trust)
{
    ct_assert_text(
        run(NICE, "env CACTUS_TRACE_TRUST_ENVIRONMENT=on ./program privileged", TO_FILE)->out, "");
}

Test(privileges, the_program_or_root_can_ask_for_trust)
{
    ct_assert_text(run(NICE, "./program privileged on", TO_FILE)->out,
                   "trace.1.json\ntrace.json\n");
    ct_assert_text(
        run(NICE FILE_WITH("TRUST_ENVIRONMENT=on"), "./program privileged", TO_FILE)->out,
        "trace.1.json\ntrace.json\n");
}

Test(privileges, trust_lets_capture_through)
{
    ct_assert_contains(
        run(NICE,
            "sh -ec './cactus-trace capture -o captured.json -- ./program privileged on; "
            "cat captured.json'",
            NULL)
            ->out,
        "\"privileged\"");
}

Test(privileges, trust_is_refused_where_a_setting_could_use_the_privilege)
{
    assert_ignores("setcap cap_sys_nice,cap_dac_override+p program", "on",
                   "has capabilities that a setting could misuse");
    assert_ignores("chmod u+s program", "on", "is set-user-ID");
    assert_ignores("chmod g+s program" FILE_WITH("TRUST_ENVIRONMENT=on"), "",
                   "is set-user-ID or set-group-ID");
}

Test(privileges, roots_file_gives_the_settings_and_nobody_elses_does)
{
    ct_assert_text(run(NICE FILE_WITH("OUTPUT=root.json"), "./program privileged", TO_FILE)->out,
                   "root.1.json\nroot.json\n");
    ct_assert_text(run(NICE FILE_WITH("OUTPUT=root.json") "; chown 65534 " CT_SETTINGS_FILE,
                       "./program privileged", NULL)
                       ->out,
                   "");
}
