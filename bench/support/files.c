/* The paths of bench.h: the scratch directory, the build, the sources and conda packages. */
#include "support/bench.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *scratch;
static pid_t scratch_owner;

static char *join(const char *directory, const char *name)
{
    char *path;

    if (asprintf(&path, "%s/%s", directory, name) < 0)
        ct_bench_fail("out of memory");
    return path;
}

static int remove_scratch_entry(const char *path, const struct stat *status, int kind,
                                struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_scratch(void)
{
    /* A forked child inherits this handler. */
    if (getpid() == scratch_owner)
        nftw(scratch, remove_scratch_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *ct_bench_scratch(const char *name)
{
    if (!scratch) {
        const char *parent = getenv("TMPDIR");

        scratch = join(parent && parent[0] == '/' ? parent : "/tmp", "ct-bench.XXXXXX");
        if (!mkdtemp(scratch))
            ct_bench_fail("cannot create %s: %s", scratch, strerror(errno));
        scratch_owner = getpid();
        atexit(remove_scratch);
    }
    return join(scratch, name);
}

const char *ct_bench_built(const char *name)
{
    return join(CT_BUILD_DIR, name);
}

const char *ct_bench_source(const char *name)
{
    return join(CT_SOURCE_DIR, name);
}

const char *ct_bench_conda(const char *name)
{
    return join(CT_CONDA_DIR, name);
}
