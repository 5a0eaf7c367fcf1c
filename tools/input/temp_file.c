#include "input/temp_file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *directory(void)
{
    const char *chosen = getenv("TMPDIR");

    return chosen && *chosen ? chosen : "/tmp";
}

static int fail(const char *verb, struct ct_error *error)
{
    return CT_FAIL_ERRNO(error, "cannot %s a temporary file in %s (TMPDIR moves it)", verb,
                         directory());
}

int ct_temp_file_open(struct ct_error *error)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/cactus-trace.XXXXXX", directory());

    int fd = mkostemp(path, O_CLOEXEC);

    if (fd < 0)
        return fail("create", error);
    unlink(path);
    return fd;
}

int ct_temp_file_write(int fd, const void *data, size_t size, uint64_t offset,
                       struct ct_error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t written =
            pwrite(fd, (const char *)data + done, size - done, (off_t)(offset + done));

        if (written < 0)
            return fail("write", error);
        done += (size_t)written;
    }
    return 0;
}

int ct_temp_file_read(int fd, void *data, size_t size, uint64_t offset, struct ct_error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(fd, (char *)data + done, size - done, (off_t)(offset + done));

        if (got == 0)
            errno = EIO;
        if (got <= 0)
            return fail("read", error);
        done += (size_t)got;
    }
    return 0;
}
