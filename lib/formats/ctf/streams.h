/*
 * The files of one CTF trace: puts encoded events into packets, and those into stream files.
 *
 * Time must not fall within a stream, so an event goes to the first stream that has no later one. A
 * stream is therefore of no one thread, and events that are mostly in order need only a few.
 *
 * Readers refuse a whole trace if a file ends inside a packet. SIGKILL can end a write() at any
 * page boundary, so no packet is appended across one.
 */
#pragma once

#include "base/file.h"

#define CT_CTF_PAGE ((size_t)4096) /* divides every page size */
#define CT_CTF_EVENT_MAX (32 * CT_KIB)
#define CT_CTF_LAST_EVENT_MAX 224

struct ct_ctf_stream {
    uint64_t size; /* of its file */
    uint64_t time; /* of its last event */
};

/* Set `directory`, set `fd` to -1, and zero the rest, which is private but for `written`. */
struct ct_ctf_streams {
    struct ct_file *directory;
    uint64_t written; /* bytes in all the files */
    int fd;           /* only one file is open at a time */
    uint32_t fd_stream;
    struct ct_ctf_stream *streams; /* their times fall from each to the next */
    size_t count, capacity;
    uint32_t current; /* the stream that `buffer` is to be appended to */
    size_t used;
    /* The open packet: its offset in `buffer`, and that of its page's end, or 0 if none is open. */
    size_t packet, packet_limit;
    uint64_t packet_time;
    uint8_t buffer[2 * CT_CTF_EVENT_MAX];
};

/* The declarations of the packets' header and context, for the metadata. */
#define CT_CTF_PACKET_HEADER "uint32_t magic; uint32_t stream_instance_id;"
#define CT_CTF_PACKET_CONTEXT                                                                      \
    "timestamp_t timestamp_begin; timestamp_t timestamp_end; "                                     \
    "uint32_t content_size; uint32_t packet_size;"

/* Begins a trace in the open directory. Every failure here and below sets its `is_cut_short`. */
int ct_ctf_streams_start(struct ct_ctf_streams *streams, const char *metadata, size_t size,
                         struct ct_error *error);

/* After a failure of either, the files hold whole packets, and what was buffered is lost. */
int ct_ctf_streams_add(struct ct_ctf_streams *streams, uint64_t time, const void *event,
                       size_t size, struct ct_error *error);
int ct_ctf_streams_flush(struct ct_ctf_streams *streams, struct ct_error *error);

/*
 * Replaces the one event of a stream of its own; `size` is 0 for none. Its file has a fixed size,
 * so only the first call needs room on the disk.
 */
int ct_ctf_streams_set_last_event(struct ct_ctf_streams *streams, uint64_t time, const void *event,
                                  size_t size, struct ct_error *error);

/* Closes the open file, which is where NFS and quotas report a failed write. */
int ct_ctf_streams_close_file(struct ct_ctf_streams *streams, struct ct_error *error);

void ct_ctf_streams_free(struct ct_ctf_streams *streams);
