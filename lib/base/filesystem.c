#include "base/filesystem.h"

#include <fcntl.h>
#include <stddef.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

char *ct_read_text(const char *path, char *text, size_t size)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);

    if (fd >= 0)
        close(fd);
    if (length > 0 && text[length - 1] == '\n')
        length--;
    text[length > 0 ? length : 0] = '\0';
    return text;
}

const char *ct_directory_next(struct ct_directory_reader *reader)
{
    unsigned short length;

    if (reader->offset >= reader->size) {
        reader->offset = 0;
        reader->size = syscall(SYS_getdents64, reader->fd, reader->entries, sizeof reader->entries);
        if (reader->size <= 0)
            return NULL;
    }

    const char *entry = reader->entries + reader->offset;

    memcpy(&length, entry + offsetof(struct dirent, d_reclen), sizeof length);
    reader->offset += length;
    return entry + offsetof(struct dirent, d_name);
}
