#include "input/input_file.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/alloc.h"
#include "cli/progress.h"
#include "cli/status.h"
#include "input/temp_file.h"

#define CHUNK (60 * CT_KIB)
#define GZIP_FIRST_BYTE 0x1f
#define GZIP_WINDOW (16 + MAX_WBITS)

struct ct_gunzip {
    z_stream stream;
    bool between_members;
    unsigned char packed[CHUNK];
};

static ssize_t read_stored(struct ct_input_file *file, void *data, size_t size,
                           struct ct_error *error)
{
    ssize_t got;

    while ((got = read(file->fd, data, size)) < 0) {
        if (errno != EINTR && errno != EAGAIN)
            return CT_FAIL_ERRNO(error, "cannot read %s", file->name);
        poll(&(struct pollfd){.fd = file->fd, .events = POLLIN}, 1, -1);
    }
    ct_progress_advance((uint64_t)got);
    return got;
}

static ssize_t end_of_packed(struct ct_input_file *file)
{
    if (!file->gunzip->between_members && !file->warned)
        ct_cli_warn("%s: the gzip data is cut short", file->name);
    file->warned = true;
    return 0;
}

static ssize_t read_packed(struct ct_input_file *file, void *data, size_t size,
                           struct ct_error *error)
{
    struct ct_gunzip *gunzip = file->gunzip;
    z_stream *stream = &gunzip->stream;
    uInt room = (uInt)CT_MIN(size, CT_MIB);

    stream->next_out = data;
    stream->avail_out = room;
    for (;;) {
        /* Like gzip itself, take one member after another, and ignore padding after the last. */
        if (gunzip->between_members && stream->avail_in) {
            if (*stream->next_in != GZIP_FIRST_BYTE)
                return 0;
            inflateReset(stream);
            gunzip->between_members = false;
        }

        int result = inflate(stream, Z_NO_FLUSH);

        if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
            return CT_FAIL(error, EBADMSG, "%s: the gzip data is damaged: %s", file->name,
                           stream->msg ? stream->msg : zError(result));
        gunzip->between_members = result == Z_STREAM_END;
        if (stream->avail_out < room)
            return room - stream->avail_out;
        if (stream->avail_in == 0) {
            ssize_t got = read_stored(file, gunzip->packed, sizeof gunzip->packed, error);

            if (got <= 0)
                return got ? got : end_of_packed(file);
            stream->next_in = gunzip->packed;
            stream->avail_in = (uInt)got;
        }
    }
}

static ssize_t read_plain(struct ct_input_file *file, void *data, size_t size,
                          struct ct_error *error)
{
    return (file->gunzip ? read_packed : read_stored)(file, data, size, error);
}

ssize_t ct_input_file_read(struct ct_input_file *file, void *data, size_t size,
                           struct ct_error *error)
{
    size_t taken = CT_MIN(size, file->head_length - file->head_used);

    if (taken == 0)
        return read_plain(file, data, size, error);
    memcpy(data, file->head + file->head_used, taken);
    file->head_used += taken;
    return (ssize_t)taken;
}

static int fill_head(struct ct_input_file *file, struct ct_error *error)
{
    ssize_t got = 1;

    file->head_length = 0;
    file->head_used = 0;
    while (file->head_length < sizeof file->head && got > 0) {
        got = read_plain(file, file->head + file->head_length,
                         sizeof file->head - file->head_length, error);
        file->head_length += (size_t)CT_MAX(got, 0);
    }
    return (int)CT_MIN(got, 0);
}

static int begin(struct ct_input_file *file, struct ct_error *error)
{
    int code = fill_head(file, error);

    if (code || file->head_length < 2 || memcmp(file->head, "\x1f\x8b", 2) != 0)
        return code;

    struct ct_gunzip *gunzip = ct_alloc(sizeof *gunzip);

    if (!gunzip || inflateInit2(&gunzip->stream, GZIP_WINDOW) != Z_OK) {
        ct_free(gunzip);
        return CT_FAIL_MEMORY(error);
    }
    gunzip->stream.next_in = memcpy(gunzip->packed, file->head, file->head_length);
    gunzip->stream.avail_in = (uInt)file->head_length;
    file->gunzip = gunzip;
    return fill_head(file, error);
}

static void stop_unpacking(struct ct_input_file *file)
{
    if (file->gunzip)
        inflateEnd(&file->gunzip->stream);
    ct_free(file->gunzip);
    file->gunzip = NULL;
}

int ct_input_file_rewind(struct ct_input_file *file, struct ct_error *error)
{
    stop_unpacking(file);
    if (lseek(file->fd, file->start, SEEK_SET) < 0)
        return CT_FAIL_ERRNO(error, "cannot read %s again", file->name);
    return begin(file, error);
}

static int copy_to_temp_file(struct ct_input_file *file, struct ct_error *error)
{
    char chunk[CHUNK];
    int copy = ct_temp_file_open(error);
    ssize_t got = copy;

    while (got >= 0 && (got = read_stored(file, chunk, sizeof chunk, error)) > 0) {
        file->size += (uint64_t)got;
        ct_progress_expect((uint64_t)got);
        got = ct_temp_file_write(copy, chunk, (size_t)got, error);
    }
    close(file->fd);
    file->fd = CT_MAX(copy, -1);
    return got < 0 ? (int)got : ct_input_file_rewind(file, error);
}

int ct_input_file_open(struct ct_input_file *file, const char *path, bool rewindable,
                       struct ct_error *error)
{
    bool from_stdin = strcmp(path, "-") == 0;
    struct stat status;

    *file = (struct ct_input_file){.name = from_stdin ? "standard input" : path};
    file->fd = from_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                          : open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    if (file->fd < 0 || fstat(file->fd, &status) != 0)
        return CT_FAIL_ERRNO(error, "cannot read %s", file->name);
    if (!S_ISREG(status.st_mode))
        return rewindable && !S_ISCHR(status.st_mode) ? copy_to_temp_file(file, error)
                                                      : begin(file, error);
    file->start = lseek(file->fd, 0, SEEK_CUR);
    file->size = (uint64_t)CT_MAX(status.st_size - file->start, 0);
    return begin(file, error);
}

void ct_input_file_close(struct ct_input_file *file)
{
    stop_unpacking(file);
    if (file->fd >= 0)
        close(file->fd);
    file->fd = -1;
}
