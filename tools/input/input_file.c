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
#include "input/scratch.h"

#define CHUNK (60 * CT_KIB)
#define GZIP_FIRST_BYTE 0x1f
#define GZIP_WINDOW (16 + MAX_WBITS)

struct ct_gunzip {
    z_stream stream;
    bool between_members;
    unsigned char packed[CHUNK];
};

static ssize_t read_stored(struct ct_input_file *bytes, void *data, size_t size,
                           struct ct_error *error)
{
    ssize_t got;

    while ((got = read(bytes->fd, data, size)) < 0) {
        if (errno != EINTR && errno != EAGAIN)
            return CT_FAIL_ERRNO(error, "cannot read %s", bytes->name);
        poll(&(struct pollfd){.fd = bytes->fd, .events = POLLIN}, 1, -1);
    }
    ct_progress_advance((uint64_t)got);
    return got;
}

static ssize_t end_of_packed(struct ct_input_file *bytes)
{
    if (!bytes->gunzip->between_members && !bytes->warned)
        ct_cli_warn("%s: the gzip data is cut short", bytes->name);
    bytes->warned = true;
    return 0;
}

static ssize_t read_packed(struct ct_input_file *bytes, void *data, size_t size,
                           struct ct_error *error)
{
    struct ct_gunzip *gunzip = bytes->gunzip;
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
            return CT_FAIL(error, EBADMSG, "%s: the gzip data is damaged: %s", bytes->name,
                           stream->msg ? stream->msg : zError(result));
        gunzip->between_members = result == Z_STREAM_END;
        if (stream->avail_out < room)
            return room - stream->avail_out;
        if (stream->avail_in == 0) {
            ssize_t got = read_stored(bytes, gunzip->packed, sizeof gunzip->packed, error);

            if (got <= 0)
                return got ? got : end_of_packed(bytes);
            stream->next_in = gunzip->packed;
            stream->avail_in = (uInt)got;
        }
    }
}

static ssize_t read_plain(struct ct_input_file *bytes, void *data, size_t size,
                          struct ct_error *error)
{
    return (bytes->gunzip ? read_packed : read_stored)(bytes, data, size, error);
}

ssize_t ct_input_file_read(struct ct_input_file *bytes, void *data, size_t size,
                           struct ct_error *error)
{
    size_t taken = CT_MIN(size, bytes->head_length - bytes->head_used);

    if (taken == 0)
        return read_plain(bytes, data, size, error);
    memcpy(data, bytes->head + bytes->head_used, taken);
    bytes->head_used += taken;
    return (ssize_t)taken;
}

static int fill_head(struct ct_input_file *bytes, struct ct_error *error)
{
    ssize_t got = 1;

    bytes->head_length = 0;
    bytes->head_used = 0;
    while (bytes->head_length < sizeof bytes->head && got > 0) {
        got = read_plain(bytes, bytes->head + bytes->head_length,
                         sizeof bytes->head - bytes->head_length, error);
        bytes->head_length += (size_t)CT_MAX(got, 0);
    }
    return (int)CT_MIN(got, 0);
}

static int begin(struct ct_input_file *bytes, struct ct_error *error)
{
    int code = fill_head(bytes, error);

    if (code || bytes->head_length < 2 || memcmp(bytes->head, "\x1f\x8b", 2) != 0)
        return code;

    struct ct_gunzip *gunzip = ct_alloc(sizeof *gunzip);

    if (!gunzip || inflateInit2(&gunzip->stream, GZIP_WINDOW) != Z_OK) {
        ct_free(gunzip);
        return CT_FAIL_MEMORY(error);
    }
    gunzip->stream.next_in = memcpy(gunzip->packed, bytes->head, bytes->head_length);
    gunzip->stream.avail_in = (uInt)bytes->head_length;
    bytes->gunzip = gunzip;
    return fill_head(bytes, error);
}

static void stop_unpacking(struct ct_input_file *bytes)
{
    if (bytes->gunzip)
        inflateEnd(&bytes->gunzip->stream);
    ct_free(bytes->gunzip);
    bytes->gunzip = NULL;
}

int ct_input_file_rewind(struct ct_input_file *bytes, struct ct_error *error)
{
    stop_unpacking(bytes);
    if (lseek(bytes->fd, bytes->start, SEEK_SET) < 0)
        return CT_FAIL_ERRNO(error, "cannot read %s again", bytes->name);
    return begin(bytes, error);
}

static int copy_to_scratch(struct ct_input_file *bytes, struct ct_error *error)
{
    char chunk[CHUNK];
    int copy = ct_scratch_open(error);
    ssize_t got = copy;

    while (got >= 0 && (got = read_stored(bytes, chunk, sizeof chunk, error)) > 0) {
        bytes->size += (uint64_t)got;
        ct_progress_expect((uint64_t)got);
        got = ct_scratch_write(copy, chunk, (size_t)got, error);
    }
    close(bytes->fd);
    bytes->fd = CT_MAX(copy, -1);
    return got < 0 ? (int)got : ct_input_file_rewind(bytes, error);
}

int ct_input_file_open(struct ct_input_file *bytes, const char *path, bool rewindable,
                       struct ct_error *error)
{
    bool from_stdin = strcmp(path, "-") == 0;
    struct stat status;

    *bytes = (struct ct_input_file){.name = from_stdin ? "standard input" : path};
    bytes->fd = from_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                           : open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    if (bytes->fd < 0 || fstat(bytes->fd, &status) != 0)
        return CT_FAIL_ERRNO(error, "cannot read %s", bytes->name);
    if (!S_ISREG(status.st_mode))
        return rewindable && !S_ISCHR(status.st_mode) ? copy_to_scratch(bytes, error)
                                                      : begin(bytes, error);
    bytes->start = lseek(bytes->fd, 0, SEEK_CUR);
    bytes->size = (uint64_t)CT_MAX(status.st_size - bytes->start, 0);
    return begin(bytes, error);
}

void ct_input_file_close(struct ct_input_file *bytes)
{
    stop_unpacking(bytes);
    if (bytes->fd >= 0)
        close(bytes->fd);
    bytes->fd = -1;
}
