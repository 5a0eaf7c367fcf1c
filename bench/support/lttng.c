#include "support/lttng.h"

#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define ATTEMPTS 3
#define DISCARDED 76 /* the exit codes of record.sh */
#define UNAVAILABLE 77

static int run_recorded(const char *mode, const char *result_path)
{
    const char *argv[] = {ct_bench_source("tests/support/lttng/record.sh"),
                          ct_bench_scratch("lttng"),
                          ct_bench_built("bench/lttng-session"),
                          mode,
                          result_path,
                          NULL};
    pid_t pid;
    int status;

    fflush(stdout);
    if (posix_spawn(&pid, argv[0], NULL, NULL, (char *const *)argv, environ) != 0 ||
        waitpid(pid, &status, 0) != pid || !WIFEXITED(status))
        ct_bench_fail("cannot run %s", argv[0]);
    return WEXITSTATUS(status);
}

static const char *measure(const char *mode, void *result, size_t size)
{
    const char *path = ct_bench_scratch("lttng-result");
    int status = DISCARDED;

    for (int attempt = 0; attempt < ATTEMPTS && status == DISCARDED; attempt++)
        status = run_recorded(mode, path);
    if (status == UNAVAILABLE)
        return "no private LTTng session can be made here";
    if (status == DISCARDED)
        return "LTTng discarded events in every attempt";

    FILE *file = status == 0 ? fopen(path, "rbe") : NULL;

    if (!file || fread(result, size, 1, file) != 1)
        ct_bench_fail("the LTTng measurement \"%s\" failed with status %d", mode, status);
    fclose(file);
    return NULL;
}

const char *ct_bench_lttng_hot(struct ct_bench_hot *pair)
{
    return measure("hot", pair, sizeof *pair);
}

const char *ct_bench_lttng_cold(struct ct_bench_cold *pair)
{
    return measure("cold", pair, sizeof *pair);
}

const char *ct_bench_lttng_cost(struct ct_bench_lttng_cost *cost)
{
    return measure("cost", cost, sizeof *cost);
}
