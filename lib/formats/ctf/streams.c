#include "formats/ctf/streams.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/descriptor.h"
#include "base/trace_directory.h"
#include "chunk/varint.h"

#define MAGIC 0xC1FC1FC1
#define HEADER_SIZE 32 /* CT_CTF_PACKET_HEADER and CT_CTF_PACKET_CONTEXT */

/* Babeltrace orders events of equal time by stream id, so the last event has the highest. */
#define LAST_EVENT_STREAM UINT32_MAX
#define NO_STREAM (UINT32_MAX - 1)

struct packet {
    uint32_t stream;
    uint64_t begin, end;
    size_t content_size, size; /* both include the header */
};

static void store_header(uint8_t *out, struct packet packet)
{
    out = ct_store_fixed(out, MAGIC, 4);
    out = ct_store_fixed(out, packet.stream, 4);
    out = ct_store_fixed(out, packet.begin, 8);
    out = ct_store_fixed(out, packet.end, 8);
    out = ct_store_fixed(out, (uint64_t)packet.content_size * CHAR_BIT, 4);
    ct_store_fixed(out, (uint64_t)packet.size * CHAR_BIT, 4);
}

static int fail(struct ct_ctf_streams *streams, struct ct_error *error)
{
    streams->directory->is_cut_short = true;
    streams->used = streams->packet_limit = 0;
    return CT_FAIL_ERRNO(error, "cannot write %s", streams->directory->path);
}

int ct_ctf_streams_close_file(struct ct_ctf_streams *streams, struct ct_error *error)
{
    const int code = ct_fd_close(&streams->fd);

    errno = -code;
    return code ? fail(streams, error) : 0;
}

static int open_file(struct ct_ctf_streams *streams, const char *name, int flags, uint32_t stream,
                     struct ct_error *error)
{
    const int code = ct_ctf_streams_close_file(streams, error);

    if (code)
        return code;
    streams->fd_stream = stream;
    streams->fd = ct_fd_register(
        openat(streams->directory->fd, name, O_WRONLY | O_NOFOLLOW | O_CLOEXEC | flags, 0666));
    return streams->fd < 0 ? fail(streams, error) : 0;
}

static int open_current(struct ct_ctf_streams *streams, struct ct_error *error)
{
    char name[32];

    if (streams->fd >= 0 && streams->fd_stream == streams->current)
        return 0;
    snprintf(name, sizeof name, CT_STREAM_FILE_PREFIX "%" PRIu32, streams->current);

    /* A file that someone has deleted is a failure, and is not created again. */
    return open_file(streams, name, streams->streams[streams->current].size ? 0 : O_CREAT,
                     streams->current, error);
}

/* Returns how much was written. If that is not all, errno says why. */
static size_t write_at(int fd, const void *data, size_t size, uint64_t offset)
{
    size_t done = 0;

    while (done < size) {
        const ssize_t written =
            pwrite(fd, (const char *)data + done, size - done, (off_t)(offset + done));

        if (written < 0 && errno != EINTR)
            break;
        done += (size_t)CT_MAX(written, 0);
    }
    return done;
}

static int write_all_at(struct ct_ctf_streams *streams, const void *data, size_t size,
                        uint64_t offset, struct ct_error *error)
{
    return write_at(streams->fd, data, size, offset) == size ? 0 : fail(streams, error);
}

static int append_buffer(struct ct_ctf_streams *streams, struct ct_error *error)
{
    struct ct_ctf_stream *stream = &streams->streams[streams->current];
    int code = open_current(streams, error);

    if (code)
        return code;

    const size_t done = write_at(streams->fd, streams->buffer, streams->used, stream->size);
    uint64_t size = stream->size + done;

    if (done < streams->used) {
        code = fail(streams, error);
        size = CT_MAX(stream->size, size - size % CT_CTF_PAGE);
        if (ftruncate(streams->fd, (off_t)size) != 0)
            code = fail(streams, error);
    }
    streams->written += size - stream->size;
    streams->used = 0;
    stream->size = size;
    return code;
}

static size_t room_in_page(const struct ct_ctf_streams *streams)
{
    const uint64_t offset = streams->streams[streams->current].size + streams->used;

    return CT_CTF_PAGE - (size_t)(offset % CT_CTF_PAGE);
}

static void open_packet(struct ct_ctf_streams *streams, uint64_t time)
{
    streams->packet = streams->used;
    streams->packet_limit = streams->used + room_in_page(streams);
    streams->packet_time = streams->streams[streams->current].time = time;
    streams->used += HEADER_SIZE;
}

/* Pads the packet up to the offset `end`. */
static void close_packet(struct ct_ctf_streams *streams, size_t end)
{
    store_header(streams->buffer + streams->packet,
                 (struct packet){streams->current, streams->packet_time,
                                 streams->streams[streams->current].time,
                                 streams->used - streams->packet, end - streams->packet});
    memset(streams->buffer + streams->used, 0, end - streams->used);
    streams->used = end;
    streams->packet_limit = 0;
}

static void fill_page_with_empty_packet(struct ct_ctf_streams *streams, uint64_t time)
{
    open_packet(streams, time);
    close_packet(streams, streams->packet_limit);
}

int ct_ctf_streams_flush(struct ct_ctf_streams *streams, struct ct_error *error)
{
    const size_t limit = streams->packet_limit;

    if (limit)
        close_packet(streams, limit - streams->used < HEADER_SIZE ? limit : streams->used);
    return streams->used ? append_buffer(streams, error) : 0;
}

/*
 * For an event that fits in no page. The file is valid after each page that is written: it grows by
 * empty packets, these become one empty packet with the event as its padding, and last its header
 * takes the event in.
 */
static int append_large_packet(struct ct_ctf_streams *streams, uint64_t time, const void *event,
                               size_t size, struct ct_error *error)
{
    struct packet packet = {streams->current, time, time, HEADER_SIZE,
                            CT_ROUND_UP(HEADER_SIZE + size, CT_CTF_PAGE)};
    int code = ct_ctf_streams_flush(streams, error);
    const uint64_t offset = streams->streams[streams->current].size;

    while (code == 0 && streams->used < packet.size)
        fill_page_with_empty_packet(streams, time);
    if (code || (code = append_buffer(streams, error)))
        return code;
    store_header(streams->buffer, packet);
    memcpy(streams->buffer + HEADER_SIZE, event, size);
    if ((code = write_all_at(streams, streams->buffer, HEADER_SIZE + size, offset, error)))
        return code;
    packet.content_size += size;
    store_header(streams->buffer, packet);
    return write_all_at(streams, streams->buffer, HEADER_SIZE, offset, error);
}

static bool belongs_in_current(const struct ct_ctf_streams *streams, uint64_t time)
{
    const uint32_t current = streams->current;

    return current < streams->count && streams->streams[current].time <= time &&
           (current == 0 || time < streams->streams[current - 1].time);
}

static int choose_stream(struct ct_ctf_streams *streams, uint64_t time, struct ct_error *error)
{
    const int code = ct_ctf_streams_flush(streams, error);
    uint32_t number = 0;

    if (code)
        return code;
    while (number < streams->count && streams->streams[number].time > time)
        number++;
    if (number == streams->count) {
        if (!CT_RESERVE(streams->streams, streams->capacity, number + 1)) {
            errno = ENOMEM;
            return fail(streams, error);
        }
        streams->streams[streams->count++] = (struct ct_ctf_stream){0, time};
    }
    streams->current = number;
    return 0;
}

/* Closes the open packet, and moves on to the next page unless `size` bytes fit in this one. */
static int make_room(struct ct_ctf_streams *streams, uint64_t time, size_t size,
                     struct ct_error *error)
{
    if (streams->packet_limit)
        close_packet(streams, streams->packet_limit);
    else if (room_in_page(streams) < CT_MIN(size, CT_CTF_PAGE))
        fill_page_with_empty_packet(streams, time);
    return streams->used + CT_CTF_PAGE > sizeof streams->buffer ? append_buffer(streams, error) : 0;
}

int ct_ctf_streams_add(struct ct_ctf_streams *streams, uint64_t time, const void *event,
                       size_t size, struct ct_error *error)
{
    int code = belongs_in_current(streams, time) ? 0 : choose_stream(streams, time, error);

    if (code)
        return code;
    if (streams->used + size > streams->packet_limit) {
        if ((code = make_room(streams, time, HEADER_SIZE + size, error)))
            return code;
        if (HEADER_SIZE + size > CT_CTF_PAGE)
            return append_large_packet(streams, time, event, size, error);
        open_packet(streams, time);
    }
    memcpy(streams->buffer + streams->used, event, size);
    streams->used += size;
    streams->streams[streams->current].time = time;
    return 0;
}

int ct_ctf_streams_set_last_event(struct ct_ctf_streams *streams, uint64_t time, const void *event,
                                  size_t size, struct ct_error *error)
{
    uint8_t packet[HEADER_SIZE + CT_CTF_LAST_EVENT_MAX] = {0};
    const int code =
        open_file(streams, CT_STREAM_FILE_PREFIX "end", O_CREAT, LAST_EVENT_STREAM, error);

    store_header(packet,
                 (struct packet){LAST_EVENT_STREAM, time, time, HEADER_SIZE + size, sizeof packet});
    ct_store_bytes(packet + HEADER_SIZE, event, size);
    return code ? code : write_all_at(streams, packet, sizeof packet, 0, error);
}

int ct_ctf_streams_start(struct ct_ctf_streams *streams, const char *metadata, size_t size,
                         struct ct_error *error)
{
    const int code = open_file(streams, CT_METADATA_FILE, O_CREAT, NO_STREAM, error);

    streams->count = 0;
    streams->written = size + HEADER_SIZE + CT_CTF_LAST_EVENT_MAX;
    return code ? code : write_all_at(streams, metadata, size, 0, error);
}

void ct_ctf_streams_free(struct ct_ctf_streams *streams)
{
    ct_fd_close(&streams->fd);
    ct_free(streams->streams);
}
