/* A service that runs for weeks: failures of an output that pass, and files of earlier runs. */
#include <errno.h>
#include <stdlib.h>

#include "base/compiler.h"
#include "runtime/fixture.h"
#include "support/live/fixture.h"

TestSuite(long_runs, .init = live_set_up);

#define TICKER CT_LIST(host("outputs"), "tick")
#define ROTATE "CACTUS_TRACE_ROTATE=1M"

static struct ct_child *once_ready(struct ct_child *child)
{
    ct_child_wait_line(child, "ready=");
    return child;
}

/* The spans that the matching files have, plus those that they say were lost. */
static long long spans_accounted_for(const char *pattern, long long *lost)
{
    long long kept = 0;

    *lost = 0;
    for (const char *const *path = ct_test_glob(pattern, NULL); *path; path++) {
        kept += strtoll(query_trace(*path, "select count(*) from span"), NULL, 10);
        *lost += strtoll(query_trace(*path, "select sum(spans) from dropped"), NULL, 10);
    }
    return kept + *lost;
}

Test(long_runs, a_rotating_output_comes_back_with_its_directory_and_records_the_loss)
{
    for (const char *const *extension = CT_LIST("ctrace", "json"); *extension; extension++) {
        ct_shell("mkdir -p out");

        struct ct_child *child = once_ready(
            ct_spawn(.argv = TICKER,
                     .env = CT_LIST(ct_test_format("CACTUS_TRACE_OUTPUT=out/t.%s", *extension),
                                    ROTATE)));
        long long lost;

        ct_shell("rm -r out");
        ct_child_wait_error_line(child, "is tried again every second");
        ct_wait_until(strstr(command_ok("list"), " failed "));
        assert_fails(command_run("start", pid_of(child)), 1, strerror(ENOENT));
        ct_shell("mkdir out");
        ct_child_wait_error_line(child, "after the failure");
        ct_wait_until(strstr(command_ok("list"), " on "));
        succeed(child);
        cr_assert_eq(spans_accounted_for("out/*", &lost), reported(child, "spans"), "%s",
                     child->err);
        cr_assert_gt(lost, 0);
        cr_assert_eq(ct_test_count(child->err, "wrote"), 1, "%s", child->err);
        ct_shell("rm -r out");
    }
}

Test(long_runs, a_rotating_output_comes_back_when_the_disk_has_room_again)
{
    const char *script = "\"$0\" tick; cp -r small copy";
    struct ct_child *child =
        ct_spawn(.argv = unshared("", "mkdir small; mount -t tmpfs -o size=256k none small",
                                  CT_LIST("sh", "-ec", script, host("outputs"))),
                 .env = CT_LIST("CACTUS_TRACE_OUTPUT=small/t.ctrace", ROTATE));
    const char *filler = ct_test_format("/proc/%d/cwd/small/filler", once_ready(child)->pid);
    long long lost;

    ct_shell("! cat /dev/zero >%s", filler);
    ct_child_wait_error_line(child, strerror(ENOSPC));
    ct_shell("rm %s", filler);
    ct_child_wait_error_line(child, "after the failure");
    succeed(child);
    cr_assert_eq(spans_accounted_for("copy/*", &lost), reported(child, "spans"), "%s", child->err);
    cr_assert_gt(lost, 0);
}

Test(long_runs, a_deleted_file_is_not_said_to_be_written_and_start_makes_another)
{
    struct ct_child *child = once_ready(ct_spawn(.argv = TICKER, .env = CT_LIST(TO_FILE)));

    ct_shell("rm trace.json");
    ct_child_wait_error_line(child, "was deleted");
    ct_wait_until(strstr(command_ok("list"), " failed "));
    command_ok("start", pid_of(child));
    succeed(child);
    cr_assert_not(strstr(child->err, "/trace.json\n"), "%s", child->err);
    ct_assert_contains(child->err, ct_test_format("wrote %s\n", ct_test_path("trace.1.json")));
    load_trace("trace.1.json");
}

static struct ct_child *start_keeping(const char *pattern)
{
    return once_ready(
        ct_spawn(.argv = TICKER,
                 .env = CT_LIST(ct_test_format("CACTUS_TRACE_OUTPUT=%s", pattern),
                                "CACTUS_TRACE_KEEP=2", "CACTUS_TRACE_KEEP_ACROSS_RUNS=on")));
}

static const char *file_of(const struct ct_child *child)
{
    return ct_test_format("t-%d.ctrace", child->pid);
}

Test(long_runs, a_restart_loop_keeps_its_newest_files_and_deletes_no_others)
{
    struct ct_child *running = start_keeping("t-%p.ctrace");
    struct ct_child *changed = succeed(start_keeping("t-%p.ctrace"));
    struct ct_child *runs[5];
    size_t count;

    ct_shell("cp %s t-1.ctrace && echo mine >>%s", file_of(changed), file_of(changed));
    for (size_t i = 0; i < CT_COUNT(runs); i++) {
        runs[i] = start_keeping("t-%p.ctrace");
        if (i % 2)
            ct_child_signal(runs[i], SIGKILL);
        ct_child_wait(runs[i]);
    }
    for (const char *const *kept = CT_LIST("t-1.ctrace", file_of(changed), file_of(running),
                                           file_of(runs[3]), file_of(runs[4]));
         *kept; kept++)
        cr_assert(ct_test_exists(*kept), "%s", *kept);
    ct_test_glob("t-*", &count);
    cr_assert_eq(count, 5);
    succeed(running);
}

Test(long_runs, files_of_one_fixed_name_are_capped_too)
{
    size_t count;

    for (int i = 0; i < 5; i++) {
        const char *written = ct_child_wait_error_line(succeed(start_keeping("t.ctrace")), "wrote");

        cr_assert(ct_test_exists(strchr(written, '/')), "%s", written);
    }
    ct_test_glob("t*", &count);
    cr_assert_eq(count, 2);
}
