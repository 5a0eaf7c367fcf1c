/* .ctrace from a running program: the size of the demo's trace, and the library's CPU time. */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "formats/ctrace/reader.h"
#include "ours/session.h"

#define SPANS 4000000

static void run_demo(const char *path)
{
    char *argv[] = {(char *)ct_bench_built("examples/controller"), "4", NULL};
    char output[4200];
    posix_spawn_file_actions_t quiet;
    int status = 1;
    pid_t pid;

    snprintf(output, sizeof output, "CACTUS_TRACE_OUTPUT=%s", path);
    posix_spawn_file_actions_init(&quiet);
    posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&quiet, STDOUT_FILENO, STDERR_FILENO);
    if (posix_spawn(&pid, argv[0], &quiet, NULL, argv, (char *[]){output, NULL}) != 0 ||
        waitpid(pid, &status, 0) != pid || status != 0)
        ct_bench_fail("%s failed", argv[0]);
    posix_spawn_file_actions_destroy(&quiet);
}

static void measure_size(void)
{
    const char *path = ct_bench_scratch("demo.ctrace");
    struct ct_ctrace_reader *reader = ct_ctrace_reader_new();
    size_t counts[CT_KIND_LIMIT] = {0}, events = 0;
    struct ct_ctrace_item item;
    struct ct_error error;

    run_demo(path);

    int fd = open(path, O_RDONLY | O_CLOEXEC);

    do {
        if (ct_ctrace_read(reader, fd, &item, &error) != 0)
            ct_bench_fail("%s: %s", path, error.text);
        for (size_t i = 0; i < item.count; i++, events++)
            counts[item.events[i].kind]++;
    } while (item.kind != CT_CTRACE_END);

    double size = (double)lseek(fd, 0, SEEK_END);

    events -= counts[CT_TRACK] + counts[CT_TRACK_END] + counts[CT_PROGRESS];
    ct_bench_row("the demo's bytes an event, a span being two", size / (double)events, "bytes");
    ct_bench_target("the same, a span being one", size / (double)(events - counts[CT_END]), "bytes",
                    CT_BENCH_AT_MOST, 5);
    close(fd);
    ct_ctrace_reader_free(reader);
}

static double cpu_per_span(struct cactus_trace_options options, size_t per_second)
{
    ct_bench_session_start("live.ctrace", options);

    uint64_t before = ct_bench_other_threads_cpu_ns();

    ct_bench_run_at_rate(ct_bench_spans, SPANS, per_second);
    cactus_trace_flush();

    uint64_t spent = ct_bench_other_threads_cpu_ns() - before;

    ct_bench_session_stop();
    return (double)spent / SPANS;
}

int main(void)
{
    ct_bench_title(".ctrace from a running program");
    measure_size();
    ct_bench_target("drain and output CPU a span, at a million a second",
                    cpu_per_span((struct cactus_trace_options){0}, 1000000), "ns", CT_BENCH_AT_MOST,
                    20);
    ct_bench_row("the same at four million a second",
                 cpu_per_span((struct cactus_trace_options){0}, 4000000), "ns");
    ct_bench_row("into a flight recorder, at a million a second",
                 cpu_per_span((struct cactus_trace_options){.flight = "1s"}, 1000000), "ns");
    return 0;
}
