/* Where a black box may be, how long it stays, and what `recover` does with those that it finds. */
#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "black_box/directory.h"
#include "black_box/fixture.h"
#include "support/random.h"

TestSuite(box_files, .init = black_box_set_up);

Test(box_files, a_live_ones_is_private_and_left_alone_and_a_clean_exit_removes_it)
{
    struct ct_child *child = start_doomed("await clean", NULL);
    struct stat status;

    ct_child_wait_line(child, "init=0");
    cr_assert(box_count() == 1 && stat(*boxes(NULL), &status) == 0);
    cr_assert_eq(status.st_mode & 0777, 0600);
    ct_assert_contains(command_ok("recover"), " running ");
    ct_assert_contains(command_ok("list"), " black-box ");
    assert_fails(command_run("recover", "-o", "t.ctrace"), 1,
                 "no black box of a process that died");
    assert_fails(command_run("recover", *boxes(NULL), "-o", "t.ctrace"), 1, "is running");
    cr_assert(box_count() == 1 && !ct_test_exists("t.ctrace"));
    succeed(child);
    cr_assert_eq(box_count(), 0);
}

Test(box_files, restarts_keep_the_newest_few_of_each_program_and_nothing_else_is_touched)
{
    pid_t pids[6];

    ct_shell("ln -s %s other && echo mine >%s/mine.blackbox", host("doomed"), ct_test_memory_dir());
    ct_assert_status(ct_run(.argv = CT_LIST("./other", "last-words")), 128 + SIGKILL);
    for (size_t i = 0; i < CT_COUNT(pids); i++)
        pids[i] = run_until_killed("", NULL)->pid;
    succeed(start_doomed("clean", NULL));
    cr_assert_eq(box_count(), CT_DEAD_BOXES_KEPT + 2);
    cr_assert_eq(json_array_size(ct_test_json(command_ok("recover", "--json"))),
                 CT_DEAD_BOXES_KEPT + 1);

    const struct ct_child *newest = command_run("recover", "-o", "newest.ctrace");

    ct_assert_contains(newest->err, ct_test_format("recovered host_doomed[%d]", pids[5]));
    cr_assert_eq(ct_test_count(newest->err, "is older, and is left"), CT_DEAD_BOXES_KEPT);
    command_ok("recover", "-o", "crash-%p.ctrace");
    assert_has_last_words(ct_test_format("crash-%d.ctrace", pids[3]), "");
    ct_assert_text(ct_shell("ls %s", ct_test_memory_dir()), "mine.blackbox\n");
}

Test(box_files, stays_until_its_trace_is_complete)
{
    run_until_killed("", NULL);
    ct_shell("touch taken.ctrace");
    assert_fails(command_run("recover", "-o", "taken.ctrace"), 1, "exists");
    assert_fails(command_run("recover", "-o", "/dev/full", "--format", "ctrace"), 1,
                 strerror(ENOSPC));
    assert_fails(command_run("recover", "taken.ctrace", "-o", "t.ctrace"), 1, "is no black box");
    cr_assert_eq(box_count(), 1);
}

Test(box_files, a_directory_on_a_disk_is_refused_with_the_reason)
{
    struct statfs here, memory;

    cr_assert(statfs(ct_test_dir(), &here) == 0 && statfs(ct_test_memory_dir(), &memory) == 0);
    if (here.f_type == memory.f_type)
        cr_skip_test("the test's directory is in memory");

    struct ct_child *child = succeed(start_doomed("clean", CT_LIST("CACTUS_TRACE_BLACK_BOX=box")));

    cr_assert_eq(reported(child, "init"), -EINVAL);
    ct_assert_contains(child->err,
                       "box is not in memory (tmpfs), and a thread would take a page fault");
    cr_assert_not(ct_test_exists("box"));
}

/* Each size runs out at another step of init, until one is enough for the whole run. */
Test(box_files, a_tmpfs_that_is_too_small_fails_init_and_never_the_program)
{
    const unsigned sizes[] = {4, 32, 2048, 6144, 9216, 16384};

    for (size_t i = 0; i < CT_COUNT(sizes); i++) {
        const char *script =
            ct_test_format("mkdir -p small; mount -t tmpfs -o size=%uk none small", sizes[i]);
        struct ct_child *child =
            run_host(.argv = unshared(
                         "", script,
                         CT_LIST("sh", "-ec", "\"$0\" last-words clean; ls small", host("doomed"))),
                     .env = CT_LIST("CACTUS_TRACE_BLACK_BOX=small"));

        cr_assert_eq(reported(child, "init"), i + 1 < CT_COUNT(sizes) ? -ENOSPC : 0, "%u KiB",
                     sizes[i]);
        cr_assert_eq(ct_test_count(child->err, "CACTUS_TRACE_BLACK_BOX: cannot add"),
                     i + 1 < CT_COUNT(sizes), "%s", child->err);
        cr_assert_not(strstr(child->out, CT_BOX_SUFFIX));
    }
}

static void limit_file_size(void)
{
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){CT_MIB, CT_MIB});
}

Test(box_files, a_limit_on_the_size_of_files_fails_init_and_raises_no_signal)
{
    struct ct_child *child = run_host(.argv = CT_LIST(host("doomed"), "last-words", "clean"),
                                      .before_exec = limit_file_size);

    cr_assert_eq(reported(child, "init"), -EFBIG);
}

/* Most of a box is room that was never used, so the damage goes where there is something. */
static void damage(uint64_t *words, size_t count, struct ct_prng *random)
{
    for (uint64_t left = 1 + ct_prng_below(random, 12); left;) {
        uint64_t *word = &words[ct_prng_below(random, count)];

        if (*word == 0)
            continue;
        *word = ct_prng_below(random, 2) ? ct_prng_next(random)
                                         : *word ^ UINT64_C(1) << ct_prng_below(random, 64);
        left--;
    }
}

Test(box_files, damage_gives_a_valid_trace_or_an_error_and_never_a_crash)
{
    const char *wanted = getenv("CT_TEST_DAMAGES");
    size_t size, recovered = 0, kept = 0;

    ct_shell("gunzip -c %s >whole", ct_test_source("tests/compat/black_box_1/killed.blackbox.gz"));

    const char *whole = ct_test_read("whole", &size);
    uint64_t *words = ct_test_keep(malloc(size));

    for (uint64_t seed = 0; seed < (wanted ? strtoull(wanted, NULL, 10) : 60); seed++) {
        struct ct_prng random = {seed};

        damage(memcpy(words, whole, size), size / sizeof *words, &random);
        ct_test_write("damaged", words, seed % 10 ? size : ct_prng_below(&random, size));

        const struct ct_child *child = command_run("recover", "damaged", "-f", "-o", "t.ctrace");

        cr_assert(child->status <= 1 && !strstr(child->err, "Sanitizer") &&
                      !strstr(child->err, "runtime error"),
                  "seed %lu: status %d, %s", (unsigned long)seed, child->status, child->err);
        if (child->status == 0)
            recovered += ct_recording_of_file("t.ctrace")->count;
        if (strstr(child->err, "is damaged, and is kept"))
            kept += ct_test_exists("damaged");
    }
    cr_assert(recovered > 30 && kept > 5, "%zu recovered, %zu kept", recovered, kept);
}
