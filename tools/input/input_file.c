#include "input/input_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/progress.h"
#include "cli/status.h"
#include "cli/xalloc.h"
#include "input/temp_file.h"

static int read_stream(struct ct_input_file *file, void *data, size_t size, struct ct_error *error)
{
    int got = gzread(file->stream, data, (unsigned)size);
    int status;
    const char *message = gzerror(file->stream, &status);

    if (status == Z_ERRNO)
        return CT_FAIL_ERRNO(error, "cannot read %s", file->name);
    if (status == Z_MEM_ERROR)
        return CT_FAIL_MEMORY(error);
    /* zlib's message starts with its own name for the file, such as "<fd:3>: ". */
    if (got < 0)
        return CT_FAIL(error, EBADMSG, "%s: the gzip data is damaged%s", file->name,
                       strchrnul(strchrnul(message, '>'), ':'));
    if ((size_t)got < size && status == Z_BUF_ERROR && !file->is_cut) {
        ct_cli_warn("%s: the gzip data is cut short", file->name);
        file->is_cut = true;
    }

    /* A pipe has no offset, so there the unpacked bytes are counted. */
    z_off_t offset =
        file->size && !gzdirect(file->stream) ? gzoffset(file->stream) : file->offset + got;

    ct_progress_advance((uint64_t)(offset - file->offset));
    file->offset = offset;
    return got;
}

int ct_input_file_read(struct ct_input_file *file, void *data, size_t size, struct ct_error *error)
{
    if (!file->stream && !(file->stream = gzopen(file->name, "re")))
        return CT_FAIL_ERRNO(error, "cannot read %s again", file->name);

    size_t from_head = CT_MIN(size, file->head_length - file->head_used);

    memcpy(data, file->head + file->head_used, from_head);
    file->head_used += from_head;

    int got = read_stream(file, (char *)data + from_head, size - from_head, error);

    return got < 0 ? got : got + (int)from_head;
}

int ct_input_file_rewind(struct ct_input_file *file, struct ct_error *error)
{
    file->head_used = file->head_length;
    file->offset = file->start;
    if (file->can_reopen) {
        gzclose_r(file->stream);
        file->stream = NULL;
        return 0;
    }
    return gzrewind(file->stream) ? CT_FAIL_ERRNO(error, "cannot read %s again", file->name) : 0;
}

/* Reads `fd` to its end, and makes it refer to the start of the copy. */
static int copy_to_temp_file(struct ct_input_file *file, int fd, struct ct_error *error)
{
    char chunk[60 * CT_KIB];
    FILE *copy = ct_temp_file_open();
    int code = copy ? 0 : ct_temp_file_fail("create", error);

    for (ssize_t got; code == 0 && (got = read(fd, chunk, sizeof chunk));) {
        if (got < 0) {
            code = CT_FAIL_ERRNO(error, "cannot read %s", file->name);
        } else if (fwrite(chunk, (size_t)got, 1, copy) != 1) {
            code = ct_temp_file_fail("write", error);
        } else {
            file->size += (uint64_t)got;
            ct_progress_expect((uint64_t)got);
            ct_progress_advance((uint64_t)got);
        }
    }
    if (code == 0 && (fflush(copy) != 0 || dup3(fileno(copy), fd, O_CLOEXEC) < 0))
        code = ct_temp_file_fail("write", error);
    if (copy)
        fclose(copy);
    lseek(fd, 0, SEEK_SET);
    return code;
}

int ct_input_file_open(struct ct_input_file *file, const char *path, bool rewindable,
                       struct ct_error *error)
{
    bool from_stdin = strcmp(path, "-") == 0;
    int fd = from_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                        : open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    struct stat status;
    int code = 0;

    *file = (struct ct_input_file){.name = from_stdin ? "standard input" : path};
    if (fd < 0 || fstat(fd, &status) != 0)
        return CT_FAIL_ERRNO(error, "cannot read %s", file->name);
    /* A parent may have left stdin non-blocking, and zlib takes EAGAIN for a failure. */
    fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) & ~O_NONBLOCK);
    if (S_ISREG(status.st_mode)) {
        file->can_reopen = !from_stdin;
        file->offset = file->start = lseek(fd, 0, SEEK_CUR);
        file->size = (uint64_t)CT_MAX(status.st_size - file->start, 0);
    } else if (rewindable && !S_ISCHR(status.st_mode)) {
        code = copy_to_temp_file(file, fd, error);
    }
    file->stream = ct_allocated(gzdopen(fd, "r"));

    int got = code ? code : read_stream(file, file->head, sizeof file->head, error);

    file->head_length = (size_t)CT_MAX(got, 0);
    return CT_MIN(got, 0);
}
