#include "support/files.h"

#include <errno.h>
#include <glob.h>
#include <linux/magic.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "support/text.h"

static const char *directory;

static void make_directory(void)
{
    const char *root = getenv("CT_TEST_ROOT");

    directory = mkdtemp(ct_test_format("%s/XXXXXX", root ? root : "/tmp"));
}

const char *ct_test_dir(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, make_directory);
    cr_assert(directory, "cannot make the test's directory");
    return directory;
}

const char *ct_test_memory_dir(void)
{
    static const char *memory;
    const char *root = getenv("CT_TEST_MEMORY_ROOT");
    struct statfs system;

    if (!root || statfs(root, &system) != 0 || system.f_type != TMPFS_MAGIC)
        ct_test_missing("/dev/shm is not a tmpfs");
    if (!memory)
        memory = mkdtemp(ct_test_format("%s/XXXXXX", root));
    cr_assert(memory, "cannot make a directory in %s", root);
    return memory;
}

const char *ct_test_path(const char *name)
{
    return name[0] == '/' ? name : ct_test_format("%s/%s", ct_test_dir(), name);
}

const char *ct_test_built(const char *name)
{
    const char *path = ct_test_format("%s/%s", CT_BUILD_DIR, name);

    cr_assert(ct_test_exists(path), "%s is not built", path);
    return path;
}

const char *ct_test_source(const char *name)
{
    return ct_test_format("%s/%s", CT_SOURCE_DIR, name);
}

bool ct_test_exists(const char *path)
{
    return access(ct_test_path(path), F_OK) == 0;
}

void ct_test_write(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(ct_test_path(path), "we");

    cr_assert(file, "cannot create %s: %s", path, strerror(errno));
    size_t written = size ? fwrite(data, 1, size, file) : 0;
    cr_assert(fclose(file) == 0 && written == size, "cannot write %s", path);
}

char *ct_test_read(const char *path, size_t *size)
{
    FILE *file = fopen(ct_test_path(path), "re");
    char piece[16384], *data = NULL;
    size_t length = 0;

    cr_assert(file, "cannot open %s: %s", path, strerror(errno));
    FILE *copy = open_memstream(&data, &length);
    cr_assert(copy);
    for (size_t got; (got = fread(piece, 1, sizeof piece, file)) > 0;)
        fwrite(piece, 1, got, copy);
    cr_assert(!ferror(file) && fclose(copy) == 0, "cannot read %s", path);
    fclose(file);
    if (size)
        *size = length;
    return ct_test_keep(data);
}

const char *const *ct_test_glob(const char *pattern, size_t *count)
{
    glob_t found = {0};
    int status = glob(ct_test_path(pattern), 0, NULL, &found);

    cr_assert(status == 0 || status == GLOB_NOMATCH, "cannot search for %s", pattern);
    const char **paths = ct_test_keep(calloc(found.gl_pathc + 1, sizeof *paths));
    for (size_t i = 0; i < found.gl_pathc; i++)
        paths[i] = ct_test_keep(strdup(found.gl_pathv[i]));
    if (count)
        *count = found.gl_pathc;
    globfree(&found);
    return paths;
}

void ct_test_missing(const char *reason)
{
    const char *ci = getenv("CI");

    if (ci && strcmp(ci, "true") == 0)
        cr_assert_fail("%s, and CI may not skip that", reason);
    cr_skip_test("%s", reason);
    abort();
}

const char *ct_test_require(const char *program)
{
    const char *search = getenv("PATH");
    char *rest = ct_test_format("%s", search ? search : "");

    for (const char *entry; (entry = strsep(&rest, ":"));) {
        const char *path = ct_test_format("%s/%s", entry, program);
        struct stat status;

        if (entry[0] == '/' && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
            access(path, X_OK) == 0)
            return path;
    }
    ct_test_missing(ct_test_format("%s is not on PATH", program));
}

const char *ct_test_conda(const char *package, const char *pattern)
{
    const char *prefix = ct_test_format("%s/%s", CT_CONDA_DIR, package);

    if (!ct_test_exists(ct_test_format("%s/.installed", prefix)))
        ct_test_missing(ct_test_format(
            "conda-forge's %s is not installed; make test does that if micromamba is on PATH",
            package));
    const char *path = ct_test_glob(ct_test_format("%s/%s", prefix, pattern), NULL)[0];
    cr_assert(path, "%s has no %s", prefix, pattern);
    return path;
}
