/* Outputs that are full, slow or broken: each loses only its own data, and says so. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/fixture.h"

/* Far more than the library waits for a stalled peer, and far less than for ever. */
#define SHUTDOWN_MS 10000

static void assert_whole(const char *file, const struct ct_child *child)
{
    const json_t *trace = load_trace(file);

    assert_count(trace, "span", reported(child, "spans"));
    assert_count(trace, "last", 1);
}

static void assert_cut_short(const char *file, const struct ct_child *child, int code)
{
    long long kept = count_named(load_trace(file), "span");

    cr_assert(kept > 0 && kept < reported(child, "spans"));
    cr_assert_eq(reported(child, "flush"), -code);
    cr_assert_eq(ct_test_count(child->err, strerror(code)), 1, "%s", child->err);
}

Test(outputs, a_full_disk_stops_only_its_own)
{
    struct ct_child *child =
        run_host(.argv = unshared("", "mkdir small; mount -t tmpfs -o size=200k none small",
                                  CT_LIST("sh", "-ec",
                                          "\"$0\" burst flush; cp small/trace.json cut.json",
                                          host("outputs"))),
                 .env = CT_LIST("CACTUS_TRACE_OUTPUT=small/trace.json,trace.json"));

    assert_cut_short("cut.json", child, ENOSPC);
    assert_whole("trace.json", child);
}

Test(outputs, every_format_reports_a_full_disk)
{
    struct ct_child *child =
        run_host(.argv = CT_LIST(host("outputs"), "burst"),
                 .env = CT_LIST("CACTUS_TRACE_OUTPUT=chrome:/dev/full,perfetto:/dev/full,ctrace:/"
                                "dev/full,trace.json"));

    cr_assert_eq(ct_test_count(child->err, strerror(ENOSPC)), 3, "%s", child->err);
    assert_whole("trace.json", child);
}

static void assert_close_fails(const char *extension, const char *rotate)
{
    struct ct_child *child =
        run_host(.argv = CT_LIST(host("outputs"), "stop"),
                 .env = CT_LIST(ct_test_format("CACTUS_TRACE_OUTPUT=%s.%s", rotate, extension),
                                ct_test_format("CACTUS_TRACE_ROTATE=%s", rotate),
                                ct_test_format("LD_PRELOAD=%s",
                                               ct_test_built("tests/plugins/failing_close.so"))));
    const char *cause = ct_test_format("%s: %s", extension, strerror(EDQUOT));

    cr_assert_eq(reported(child, "stop"), -EDQUOT, "%s", child->err);
    ct_assert_contains(child->out, ct_test_format("/%s.%s", rotate, cause));
    ct_assert_contains(child->err, ct_test_format("/%s.%s", rotate, cause));
    ct_assert_contains(child->err, ct_test_format("/%s.1.%s", rotate, cause));
    cr_assert_eq(ct_test_count(child->err, "cannot complete"), 2, "%s", child->err);
    cr_assert_not(strstr(child->err, "wrote"), "%s", child->err);
}

Test(outputs, every_format_reports_a_failure_of_close)
{
    if (CT_ANY_SANITIZER)
        cr_skip_test("a preloaded close() would come before the sanitizer's own");
    for (const char *const *extension = CT_LIST("json", "pftrace", "ctrace"); *extension;
         extension++) {
        assert_close_fails(*extension, "off");
        assert_close_fails(*extension, "64M");
    }
}

static void limit_file_size(void)
{
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){200000, 200000});
}

Test(outputs, a_file_size_limit_does_not_kill)
{
    assert_cut_short("trace.json",
                     run_host(.argv = CT_LIST(host("outputs"), "burst", "flush"),
                              .env = CT_LIST(TO_FILE), .before_exec = limit_file_size),
                     EFBIG);
}

static int make_fifo(bool opened)
{
    cr_assert(mkfifo(ct_test_path("fifo"), 0600) == 0);
    return opened ? open(ct_test_path("fifo"), O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
}

static struct ct_child *spawn_with_fifo(const char *then)
{
    struct ct_child *child = ct_spawn(.argv = CT_LIST(host("outputs"), "burst", then),
                                      .env = CT_LIST("CACTUS_TRACE_OUTPUT=chrome:fifo,trace.json",
                                                     "CACTUS_TRACE_BUFFER=1M"));

    ct_child_wait_line(child, "spans=");
    return child;
}

/* Starts the burst, and waits until all of it is in the output that is not the FIFO. */
static void record_all(struct ct_child *child)
{
    ct_child_send(child, "go");
    ct_wait_until(ct_test_exists("trace.json") &&
                  ct_run(.argv = CT_LIST("grep", "-q", "\"last\"", "trace.json"))->status == 0);
}

static void assert_only_the_fifo_loses(struct ct_child *child, const char *message)
{
    record_all(child);
    assert_whole("trace.json", succeed(child));
    ct_assert_contains(child->err, message);
    cr_assert_lt(reported(child, "shutdown_ms"), SHUTDOWN_MS);
}

Test(outputs, a_fifo_that_nobody_opens_holds_up_nothing)
{
    make_fifo(false);

    struct ct_child *child = spawn_with_fifo("flush");

    assert_only_the_fifo_loses(child, "nobody reads");
    cr_assert_eq(reported(child, "flush"), -ETIMEDOUT);
}

Test(outputs, a_fifo_that_nobody_reads_holds_up_nothing)
{
    make_fifo(true);
    assert_only_the_fifo_loses(spawn_with_fifo(""), "does not keep up");
}

Test(outputs, a_reader_that_leaves_raises_no_sigpipe)
{
    int reader = make_fifo(true);
    struct ct_child *child = spawn_with_fifo("");
    char byte;

    ct_wait_until(read(reader, &byte, 1) != 0); /* 0 until there is a writer */
    close(reader);
    assert_only_the_fifo_loses(child, strerror(EPIPE));
}

Test(outputs, a_slow_reader_is_told_exactly_what_it_missed)
{
    make_fifo(true);

    struct ct_child *child = spawn_with_fifo("noisy");

    record_all(child);

    struct ct_child *reader = ct_spawn(.argv = CT_LIST("cp", "fifo", "slow.json"));

    ct_wait_until(ct_test_exists("slow.json"));
    assert_whole("trace.json", succeed(child));
    succeed(reader);

    const json_t *trace = load_trace("slow.json");

    cr_assert_gt(dropped_spans(trace), 0);
    assert_count(trace, "span", reported(child, "spans") - dropped_spans(trace));
    ct_assert_contains(child->err, ct_test_format("lost %lld spans", dropped_spans(trace)));
}

/* The steady reader needs longer for its backlog than the library waits for the stalled one. */
Test(outputs, a_stalled_reader_costs_a_steady_one_nothing_at_shutdown)
{
    static char text[8 << 20];
    size_t length = 0;

    make_fifo(true);
    cr_assert(mkfifo(ct_test_path("steady"), 0600) == 0);

    int reader = open(ct_test_path("steady"), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct ct_child *child =
        ct_spawn(.argv = CT_LIST("sh", "-c", "exec \"$0\" burst </dev/null", host("outputs")),
                 .env = CT_LIST("CACTUS_TRACE_OUTPUT=chrome:fifo,chrome:steady"));

    ct_child_wait_line(child, "spans=");
    for (uint64_t began = ct_test_now_ns(), ms = 0; ms < 1000 * CT_TEST_TIMEOUT_S;) {
        bool running = ct_child_running(child);
        ssize_t got = read(reader, text + length, sizeof text - 1 - length);

        if (got <= 0 && !running)
            break;
        length += got > 0 ? (size_t)got : 0;

        /* A megabyte a second for the first two, and then at full speed. */
        while (ms = (ct_test_now_ns() - began) / 1000000, ms < 2000 && length > ms * 1000)
            ct_test_pause(0);
        if (got <= 0)
            poll(&(struct pollfd){.fd = reader, .events = POLLIN}, 1, 10);
    }
    ct_test_write("steady.json", text, length);
    ct_assert_contains(succeed(child)->err, "fifo does not keep up");
    assert_whole("steady.json", child);
}

Test(outputs, a_starved_drain_costs_events_and_counts_them)
{
    struct ct_child *child =
        run_host(.argv = CT_LIST(host("outputs"), "starve"), .env = CT_LIST(TO_FILE, SMALL));
    const json_t *trace = load_trace("trace.json");

    cr_assert_gt(dropped_spans(trace), 0);
    assert_count(trace, "span", reported(child, "spans") - dropped_spans(trace));
    assert_count(trace, "last", 1);
    ct_assert_contains(child->err, ct_test_format("dropped %lld spans", dropped_spans(trace)));
}

Test(outputs, a_closed_stderr_raises_no_sigpipe)
{
    run_host(.argv = CT_LIST(host("outputs"), "stderr"),
             .env = CT_LIST(TO_FILE, "CACTUS_TRACE_PRINT=warn"));
    assert_count(load_trace("trace.json"), "last", 1);
}
