#include "input/temp_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static const char *directory(void)
{
    const char *chosen = getenv("TMPDIR");

    return chosen && *chosen ? chosen : "/tmp";
}

int ct_temp_file_fail(const char *verb, struct ct_error *error)
{
    return CT_FAIL_ERRNO(error, "cannot %s a temporary file in %s (TMPDIR moves it)", verb,
                         directory());
}

bool ct_temp_directory_make(char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/cactus-trace.XXXXXX", directory());
    return mkdtemp(path) != NULL;
}

FILE *ct_temp_file_open(void)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/cactus-trace.XXXXXX", directory());

    int fd = mkostemp(path, O_CLOEXEC);

    if (fd < 0)
        return NULL;
    unlink(path);
    return fdopen(fd, "w+");
}
