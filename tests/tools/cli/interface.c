/* What all subcommands share: help, the manual, completion, exit statuses, the progress line. */
#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/command/traces.h"

/* What bash offers for the last of `words`, after a line "files" if it would offer file names. */
static const char *complete(const char *words)
{
    ct_write_json("complete.sh",
                  ct_test_format("source '%s'\ncompopt() { echo files; }\n"
                                 "COMP_WORDS=('%s' %s)\nCOMP_CWORD=$((${#COMP_WORDS[@]} - 1))\n"
                                 "_cactus_trace '${COMP_WORDS[0]}'\necho ${COMPREPLY[*]}\n",
                                 ct_test_source("tools/completion/cactus-trace.bash"),
                                 ct_test_built("bin/cactus-trace"), words));
    return ct_shell("%s complete.sh", ct_test_require("bash"));
}

/* The names in the overview, each followed by a space. */
static char *subcommands(void)
{
    char *names = ct_test_format(
        "%s", ct_shell("'%s' --help | sed -n '/^Commands:/,/^$/s/^  \\([a-z]\\+\\) .*/\\1/p' | "
                       "tr '\\n' ' '",
                       ct_test_built("bin/cactus-trace")));

    ct_assert_contains(names, "convert ");
    ct_assert_contains(names, "merge ");
    return names;
}

Test(interface, help_manual_and_completion_know_every_subcommand_and_option)
{
    struct ct_child *groff =
        ct_run(.argv = CT_LIST(ct_test_require("groff"), "-man", "-ww", "-Tascii", "-P-cbou",
                               "-rHY=0", ct_test_built("man/cactus-trace.1")));
    char *rest = subcommands();

    ct_assert_status(groff, 0);
    ct_assert_text(groff->err, "");
    for (const char *name; *(name = strsep(&rest, " "));) {
        struct ct_child *help = ct_run_command(name, "--no-such-option", "--help");
        const char *section = strstr(groff->out, ct_test_format("\n   %s\n", name));
        const char *offered = complete(ct_test_format("%s --", name));

        ct_assert_status(help, 0);
        ct_assert_contains(help->out, ct_test_format("Usage: cactus-trace %s", name));
        ct_assert_text(ct_run_command("help", name)->out, help->out);
        ct_assert_contains(complete("''"), name);
        cr_assert(section, "%s is not in the manual", name);

        /* The section ends at the next heading, which is indented by 0 or 3 columns. */
        const char *end = section + 1;

        while ((end = strchr(end + 1, '\n')) && !isalpha(end[1]) &&
               !(strncmp(end, "\n   ", 4) == 0 && isalpha(end[4])))
            continue;
        section = ct_test_format("%.*s --help", (int)(end - section), section);

        size_t options = 0;

        for (const char *line = strstr(help->out, "\nOptions:"); line;
             line = strchr(line + 1, '\n')) {
            if (strlen(line) > 9 && strncmp(line + 6, " --", 3) == 0) {
                const char *option =
                    ct_test_format("%.*s", (int)strcspn(line + 7, " \n"), line + 7);

                ct_assert_contains(section, option);
                ct_assert_contains(offered, option);
                options++;
            }
        }
        cr_assert_gt(options, 1, "found no option but --help in:\n%s", help->out);
    }
}

Test(interface, completion_depends_on_the_words_before_the_cursor)
{
    ct_assert_text(complete("conv"), "convert\n");
    ct_assert_text(complete("--v"), "--version\n");
    ct_assert_text(complete("convert --fr"), "--from\n");
    ct_assert_text(complete("convert --format c"), "chrome ctrace ctf\n");
    ct_assert_text(complete("convert --format = p"), "perfetto\n");
    ct_assert_text(complete("convert --from ''"), "\n");
    ct_assert_text(complete("convert -fo ''"), "files\n\n");
    ct_assert_text(complete("merge --from 1s ''"), "files\n\n");
}

Test(interface, help_and_errors_list_the_formats)
{
    const char *help =
        ct_shell("'%s' convert --help | tr -s ' \\n' ' '", ct_test_built("bin/cactus-trace"));

    ct_assert_contains(help,
                       "ends with: .json, .pftrace, .ctrace or .sqlite; - is standard output");
    ct_assert_contains(help, "whatever the name, write chrome, perfetto, ctrace, ctf or sqlite ");
    ct_assert_command(2, "with .json, .pftrace, .ctrace or .sqlite, or give --format\n", "convert",
                      "a", "-o", "b.txt");
    ct_assert_command(2, "one of: chrome perfetto ctrace ctf sqlite\n", "convert", "a",
                      "--format=x");
}

Test(interface, wrong_usage_is_status_2_and_failure_is_1)
{
    ct_assert_command(2, "no command given", NULL);
    ct_assert_command(2, "did you mean convert?", "covnert");
    ct_assert_command(2, "Try 'cactus-trace convert --help'", "convert");
    ct_assert_command(2, "unexpected argument 'b'", "convert", "a", "b");
    ct_assert_command(2, "-o FILE", "convert", "a");
    ct_assert_command(1, "cannot read a\\x1b[2J: No such file", "convert", "a\033[2J", "-o",
                      "b.json");
}

Test(interface, the_version_goes_to_stdout_and_a_failure_to_write_it_is_noticed)
{
    const char *version = ct_run_command("--version")->out;

    cr_assert(strncmp(version, "cactus-trace ", 13) == 0 && isdigit(version[13]), "%s", version);
    ct_assert_text(
        ct_shell("'%s' -V 2>&1 >/dev/full || echo $?", ct_test_built("bin/cactus-trace")),
        "cactus-trace: cannot write standard output: No space left on device\n1\n");
}

static const char *terminal;

static void stderr_to_terminal(void)
{
    dup2(open(terminal, O_WRONLY | O_NOCTTY), STDERR_FILENO);
}

static bool feed_until_progress_shows(struct ct_child *child, int screen, char *seen, size_t size)
{
    ct_child_send(child, "{\"ph\":\"i\",\"ts\":1},");
    return read(screen, seen + strlen(seen), size - 1 - strlen(seen)) > 0 && strstr(seen, "MiB");
}

Test(interface, progress_shows_on_a_terminal_and_is_erased)
{
    int screen = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
    char seen[4096] = "";

    if (screen < 0 || unlockpt(screen) != 0 || !(terminal = ptsname(screen)))
        cr_skip_test("this system gives no pseudo-terminal");

    struct ct_child *child =
        ct_spawn(.argv =
                     CT_LIST(ct_test_built("bin/cactus-trace"), "convert", "-", "-o", "a.ctrace"),
                 .env = CT_LIST("TERM=xterm"), .before_exec = stderr_to_terminal);

    ct_child_send(child, "[");
    ct_wait_until(feed_until_progress_shows(child, screen, seen, sizeof seen));
    ct_child_send(child, "{}]");
    ct_assert_status(ct_child_wait(child), 0);
    while (read(screen, seen + strlen(seen), sizeof seen - 1 - strlen(seen)) > 0)
        continue;
    ct_assert_text(strrchr(seen, '\r'), "\r\033[K");
}
