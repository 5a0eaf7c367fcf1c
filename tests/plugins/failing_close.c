/*
 * For LD_PRELOAD. Stands for NFS or a quota: close() fails with EDQUOT on each regular file that is
 * open for writing and not empty.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

int close(int fd)
{
    struct stat status;
    bool fails = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
                 (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
    int result = (int)syscall(SYS_close, fd);

    if (!fails)
        return result;
    errno = EDQUOT;
    return -1;
}
