#include "support/test_run.h"

#include <fnmatch.h>
#include <ftw.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Not under TMPDIR, which may be too long for the sockets that tests put here. */
static char test_root[] = "/tmp/ct-test.XXXXXX", memory_root[] = "/dev/shm/ct-test.XXXXXX";

static const char *reason_in(const char *path, const char *test)
{
    static char reason[256];
    FILE *list = fopen(path, "re");
    char line[sizeof reason];
    bool found = false;

    if (!list)
        return NULL;
    while (!found && fgets(line, sizeof line, list)) {
        if (*line == '\t')
            found = fnmatch(line + 1, test, 0) == 0;
        else
            memcpy(reason, line, sizeof reason);
    }
    fclose(list);
    return found ? reason : NULL;
}

const char *ct_test_reason_to_skip(const char *suite, const char *name)
{
    const char *lists = getenv("CT_TEST_SKIPS"), *reason = NULL;
    char test[256], paths[4096], *rest = paths;

    snprintf(test, sizeof test, "%s/%s\n", suite, name);
    snprintf(paths, sizeof paths, "%s", lists ? lists : "");
    while (rest && !reason)
        reason = reason_in(strsep(&rest, ":"), test);
    return reason;
}

void ct_test_write_result(const char *outcome, const char *suite, const char *name, const char *why)
{
    const char *path = getenv("CT_TEST_RESULTS");
    FILE *out = path ? fopen(path, "ae") : NULL;

    if (!out)
        return;
    fprintf(out, "%s %s/%s%s%.*s\n", outcome, suite, name, *why ? ": " : "",
            (int)strcspn(why, "\n"), why);
    fclose(out);
}

static void unset_library_settings(void)
{
    for (size_t i = 0; environ[i];) {
        char name[256];

        if (strncmp(environ[i], "CACTUS_TRACE_", strlen("CACTUS_TRACE_")) == 0 &&
            sscanf(environ[i], "%255[^=]", name) == 1 && getenv(name))
            unsetenv(name);
        else
            i++;
    }
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

static void make_root(char *pattern, const char *variable)
{
    if (!mkdtemp(pattern)) {
        perror(pattern);
        exit(1);
    }
    setenv(variable, pattern, 1);
}

static void remove_root(const char *root)
{
    nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

void ct_test_run_begin(void)
{
    make_root(test_root, "CT_TEST_ROOT");
    make_root(memory_root, "CT_TEST_MEMORY_ROOT");
    setenv("XDG_RUNTIME_DIR", test_root, 1);
    unset_library_settings();
}

void ct_test_run_end(void)
{
    /* Removed here and not by each test, since a test may crash. */
    if (getenv("KEEP_TEST_FILES"))
        fprintf(stderr, "the tests' files are in %s\n", test_root);
    else
        remove_root(test_root);
    remove_root(memory_root);
}
