/* cactus-trace convert: what it writes, and how it treats the output file. */
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support/command/traces.h"

#define TRACE "[{'ph':'X','name':'a','ts':1,'dur':2,'pid':7,'tid':8}]"

static void record_scenario(void)
{
    ct_assert_status(
        ct_run(.argv = CT_LIST(ct_test_built("tests/programs/scenario")),
               .env = CT_LIST("CACTUS_TRACE_OUTPUT=live.json,live.pftrace,live.ctrace")),
        0);
}

static const char *const *query_in_perfetto(const char *name)
{
    return ct_perfetto_query(
        name, CT_LIST("select ts, dur, depth, name from slice order by ts, depth, name",
                      "select a.name, b.name from flow join slice a on a.id = slice_out "
                      "join slice b on b.id = slice_in order by a.ts",
                      "select ts, value from counter order by ts"));
}

Test(convert, writes_what_the_live_output_did)
{
    record_scenario();
    ct_assert_status(ct_run_command("convert", "live.ctrace", "-o", "made.json"), 0);
    ct_assert_same_lines(ct_test_read("made.json", NULL), ct_test_read("live.json", NULL));
    ct_assert_status(ct_run_command("convert", "live.ctrace", "-o", "made.pftrace"), 0);
    ct_assert_status(ct_run_command("convert", "live.json", "-o", "by-json.pftrace"), 0);

    const char *const *live = query_in_perfetto("live.pftrace");
    const char *const *made = query_in_perfetto("made.pftrace");
    const char *const *by_json = query_in_perfetto("by-json.pftrace");

    ct_assert_text(live[1], "send|receive\nreceive|done\n");
    for (int i = 0; i < 3; i++) {
        cr_assert_str_not_empty(live[i]);
        ct_assert_same_lines(made[i], live[i]);
        ct_assert_same_lines(by_json[i], live[i]);
    }
}

Test(convert, perfetto_reads_another_tools_trace_in_both_formats)
{
    ct_write_json("in.json",
                  "[{'ph':'X','name':'a','ts':1,'dur':4},{'ph':'X','name':'b','ts':2,'dur':4},"
                  "{'ph':'X','name':'c','ts':3,'dur':4,'pid':'GPU','tid':'stream 7'}]");
    for (const char *const *name = CT_LIST("out.json", "out.pftrace"); *name; name++) {
        ct_assert_status(ct_run_command("convert", "in.json", "--from", "1.5us", "-o", *name), 0);
        ct_assert_text(query_in_perfetto(*name)[0],
                       "2500|2500|0|a\n2500|3500|0|b\n3000|4000|0|c\n");
    }
}

Test(convert, picks_the_format_by_name_or_option)
{
    ct_write_json("in.json", TRACE);
    ct_assert_status(ct_run_command("convert", "in.json", "-o", "A.SQLITE"), 0);
    ct_assert_text(ct_test_read("A.SQLITE", NULL), "SQLite format 3");
    ct_shell("cat in.json | '%s' convert - -o - --format ctrace | cat >piped",
             ct_test_built("bin/cactus-trace"));
    ct_assert_text(ct_list_file_events("piped"), "1000 7/8 begin a\n3000 7/8 end a\n");
    ct_assert_command(2, ".json, .pftrace, .ctrace or .sqlite", "convert", "in.json", "-o",
                      "a.txt");
    ct_assert_command(2, "needs a regular file", "convert", "in.json", "-o", "/dev/null",
                      "--format=sqlite");
    ct_assert_command(1, "cannot create no/a.json: No such file", "convert", "in.json", "-o",
                      "no/a.json");
    ct_assert_command(1, "cannot read .: Is a directory", "convert", ".", "-o", "a.json");
}

Test(convert, overwrites_only_when_forced_and_never_the_input)
{
    ct_write_json("in.json", TRACE);
    ct_shell(
        "echo old >out.json; chmod 600 out.json; ln -s out.json link.json; ln in.json same.json");
    ct_assert_command(1, "out.json exists; -f overwrites it", "convert", "in.json", "-o",
                      "out.json");
    ct_assert_text(ct_test_read("out.json", NULL), "old\n");
    ct_assert_command(1, "is also an input", "convert", "in.json", "-fo", "same.json");
    ct_assert_status(ct_run_command("convert", "in.json", "-fo", "link.json"), 0);
    cr_assert(json_is_array(ct_test_json_file("out.json")));
    ct_assert_text(ct_shell("stat -c %%A out.json link.json"), "-rw-------\nlrwxrwxrwx\n");
}

static size_t count_partial_files(void)
{
    size_t count;

    ct_test_glob(".*.part*", &count);
    return count;
}

static void limit_file_size(void)
{
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, 4096});
}

Test(convert, a_failure_leaves_the_old_output)
{
    ct_window_save(ct_generate_stream(1, 5000), "in.ctrace", 500, NULL);
    for (const char *const *name = CT_LIST("a.json", "a.pftrace", "a.ctrace", "a.sqlite"); *name;
         name++) {
        ct_test_write(*name, "old", 3);

        struct ct_child *child = ct_run(.argv = CT_LIST(ct_test_built("bin/cactus-trace"),
                                                        "convert", "in.ctrace", "-fo", *name),
                                        .before_exec = limit_file_size);

        ct_assert_status(child, 1);
        ct_assert_contains(child->err, strcmp(*name, "a.sqlite") == 0
                                           ? "cannot write the database: disk I/O error"
                                           : ct_test_format("%s: File too large", *name));
        ct_assert_text(ct_test_read(*name, NULL), "old");
        cr_assert_eq(count_partial_files(), 0);
    }
}

Test(convert, reports_a_failure_of_close)
{
    ct_write_json("in.json", TRACE);
    ct_assert_close_failure_is_reported("convert", "in.json");
}

static void make_stdin_non_blocking(void)
{
    fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK);
}

Test(convert, waits_for_a_non_blocking_stdin)
{
    struct ct_child *child =
        ct_spawn(.argv = CT_LIST(ct_test_built("bin/cactus-trace"), "convert", "-", "-o", "a.json"),
                 .before_exec = make_stdin_non_blocking);

    /* Once it has opened its output, it sleeps only to wait for input. */
    ct_wait_until(count_partial_files() == 1);
    ct_wait_until(strstr(ct_shell("cat /proc/%d/stat", child->pid), ") S "));
    ct_child_send(child, "[{\"ph\":\"i\",\"name\":\"a\",\"ts\":1}]");
    ct_assert_status(ct_child_wait(child), 0);
    ct_assert_text(ct_list_file_events("a.json"), "1000 0/0 instant a\n");
}

static struct ct_child *start_from_stdin(void)
{
    struct ct_child *child = ct_spawn(.argv = CT_LIST(ct_test_built("bin/cactus-trace"), "convert",
                                                      "-", "-o", "a.json"));

    ct_wait_until(count_partial_files() == 1);
    return child;
}

Test(convert, an_interrupt_leaves_nothing)
{
    if (CT_THREAD_SANITIZER)
        cr_skip_test("the thread sanitizer holds a signal back until the blocked read returns");
    for (const int *number = (const int[]){SIGINT, SIGTERM, 0}; *number; number++) {
        struct ct_child *child = start_from_stdin();

        ct_child_signal(child, *number);
        ct_wait_until(!ct_child_running(child));
        ct_assert_status(ct_child_wait(child), 128 + *number);
        cr_assert(count_partial_files() == 0 && !ct_test_exists("a.json"));
    }
}

Test(convert, keeps_a_file_that_appears_meanwhile)
{
    struct ct_child *child = start_from_stdin();

    ct_test_write("a.json", "new", 3);
    ct_child_send(child, "[]");
    ct_assert_status(ct_child_wait(child), 1);
    ct_assert_contains(child->err, "a.json exists; -f overwrites it");
    ct_assert_text(ct_test_read("a.json", NULL), "new");
    cr_assert_eq(count_partial_files(), 0);
}
