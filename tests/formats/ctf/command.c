/* `-o ctf:DIR` in the commands that write a trace. */
#include <signal.h>

#include "formats/ctf/fixture.h"
#include "support/command/traces.h"

static void record(const char *name, int spans)
{
    ct_assert_status(run_program(ct_test_format("OUTPUT=%s", name), "traced",
                                 ct_test_format("'spans %d'", spans)),
                     0);
}

Test(command, convert_writes_what_the_program_would_have)
{
    ct_assert_status(run_program("OUTPUT=ctf:direct,a.ctrace", "scenario", ""), 0);
    ct_assert_status(ct_run_command("convert", "a.ctrace", "-o", "ctf:prefix/"), 0);
    ct_assert_status(ct_run_command("convert", "a.ctrace", "--format", "ctf", "-o", "option"), 0);
    ct_assert_text(ct_shell("ls -A"), "a.ctrace\ndirect\noption\nprefix\n");

    const char *direct = events_of("direct");

    ct_assert_contains(direct, "\"worker\" name = \"work\"");
    ct_assert_text(events_of("prefix"), direct);
    ct_assert_text(events_of("option"), direct);
    ct_shell("cmp direct/metadata prefix/metadata");
}

Test(command, convert_takes_the_json_of_another_tool)
{
    ct_shell(
        "echo '[{\"ph\":\"X\",\"name\":\"a\",\"pid\":1,\"tid\":2,\"ts\":5,\"dur\":1}]' >a.json");
    ct_assert_status(ct_run_command("convert", "a.json", "-o", "ctf:a"), 0);
    ct_assert_contains(events_of("a"), "\n6000 span_end 1/2 ");
}

Test(command, merge_keeps_each_event_under_its_process)
{
    const pid_t first = run_program("OUTPUT=a.ctrace", "traced", "'spans 2'")->pid;
    const pid_t second = run_program("OUTPUT=b.ctrace", "traced", "'spans 3'")->pid;

    ct_assert_status(ct_run_command("merge", "b.ctrace", "a.ctrace", "-o", "ctf:both"), 0);

    const char *events = events_of("both");

    cr_assert_eq(count_of(events, ct_test_format("span_end %d/%d", first, first)), 2);
    cr_assert_eq(count_of(events, ct_test_format("span_end %d/%d", second, second)), 3);
}

Test(command, capture_writes_it_too)
{
    ct_assert_status(ct_run_command("capture", "-o", "ctf:a", "--",
                                    ct_test_built("tests/programs/traced"), "spans 4"),
                     0);
    cr_assert_eq(count_of(events_of("a"), "span_end"), 4);
}

Test(command, capture_keeps_to_its_size_limit)
{
    ct_assert_status(ct_run_command("capture", "--max-size=64K", "-o", "ctf:a", "--",
                                    ct_test_built("tests/programs/traced"), "spans 5000"),
                     0);
    ct_assert_contains(events_of("a"), "cause = \"size_limit\"");
    ct_shell("test $(cat a/* | wc -c) -le 65536");
}

Test(command, replaces_a_trace_only_with_force_and_never_other_files)
{
    record("a.ctrace", 1);
    record("ctf:out", 2);
    ct_shell("touch out/stream_9; echo junk >bad.ctrace");
    ct_assert_command(1, "-f overwrites it", "convert", "a.ctrace", "-o", "ctf:out");
    ct_assert_command(1, "bad.ctrace", "convert", "bad.ctrace", "-fo", "ctf:out");
    cr_assert_eq(count_of(events_of("out"), "span_end"), 2);
    ct_assert_status(ct_run_command("convert", "a.ctrace", "-fo", "ctf:out"), 0);
    cr_assert_eq(count_of(events_of("out"), "span_end"), 1);
    ct_assert_text(ct_shell("ls -A out"), "metadata\nstream_0\nstream_end\n");
    ct_shell("touch out/notes");
    ct_assert_command(1, "did not write", "convert", "a.ctrace", "-fo", "ctf:out");
    ct_assert_command(1, "Not a directory", "convert", "a.ctrace", "-fo", "ctf:a.ctrace");
}

Test(command, uses_an_empty_directory_and_writes_inside_one_with_other_files)
{
    record("a.ctrace", 1);
    ct_assert_text(
        ct_shell("mkdir empty; cd empty; '%s' convert ../a.ctrace -o ctf:.; ls -A", COMMAND),
        "metadata\nstream_0\nstream_end\n");
    ct_assert_status(ct_run_command("convert", "a.ctrace", "-o", "ctf:."), 0);
    cr_assert_eq(count_of(events_of("ctf"), "span_end"), 1);
}

Test(command, refuses_wrong_usage)
{
    ct_assert_command(2, "needs a directory's name", "convert", "a", "-o", "ctf:");
    ct_assert_command(2, "needs a directory's name", "convert", "a", "-o", "-", "--format=ctf");
    ct_assert_command(2, "names the format ctf, but --format is chrome", "convert", "a", "-o",
                      "ctf:b", "--format=chrome");
}

static bool has_temporary_directory(void)
{
    return *ct_test_glob(".a.*.part/metadata", NULL) != NULL;
}

Test(command, leaves_nothing_when_it_is_interrupted)
{
    struct ct_child *child = ct_spawn(.argv = CT_LIST(COMMAND, "convert", "-", "-o", "ctf:a"));

    ct_wait_until(has_temporary_directory());
    ct_child_signal(child, SIGTERM);
    ct_assert_status(ct_child_wait(child), 128 + SIGTERM);
    ct_assert_text(ct_shell("ls -A"), "");
}
