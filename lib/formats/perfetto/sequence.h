/*
 * Packet sequences, and the packets that declare tracks. In Perfetto, a sequence is a run of
 * packets with its own clock, default track and interned strings. Each of our tracks gets one. Time
 * never falls on a track, so each timestamp is written as the delta from the one before.
 */
#pragma once

#include "formats/perfetto/protobuf.h"
#include "stream/sink.h"

/*
 * Perfetto drops a begin beyond depth 255, and its end then closes another span. So spans deeper
 * than this go on an overflow track, and so on for each multiple.
 */
#define CT_PF_TRACK_DEPTH 250

#define CT_PF_HEADER_SIZE 7

/* What a file's sequences share. */
struct ct_pf_file {
    uint64_t start_time;
    uint64_t seed; /* for sequence and flow ids; differs from file to file */
    uint32_t sequences;
    uint64_t ended_tracks;
    uint64_t last_process; /* the uuid of the one declared last, which need not be repeated */
};

struct ct_pf_sequence {
    uint64_t time;                      /* of its last packet */
    char header[CT_PF_HEADER_SIZE + 1]; /* the id and flags that each packet carries */
    uint32_t depth;                     /* open spans */
    uint32_t overflow_tracks;           /* declared so far */
    uint8_t *sent;                      /* by interned id: a set of enum ct_pf_use */
    size_t sent_count;
    uint64_t uuid;
    uint64_t process_uuid;
    bool live;
    struct ct_track info;
};

/* Never 0, which means no track, and short enough for nine bytes. */
CT_INLINE uint64_t ct_pf_uuid(uint64_t hash)
{
    return hash >> 2 | UINT64_C(1) << 62;
}

/* The next four write whole packets. This one resets `file`, and writes a file's first packet. */
char *ct_pf_file_start(char *out, struct ct_pf_file *file, const struct ct_window *window,
                       uint64_t piece);

/* For a CT_TRACK event: starts the sequence, or renames its track. */
char *ct_pf_declare_track(char *out, struct ct_pf_file *file, struct ct_pf_sequence *sequence,
                          const struct ct_event *event);

/* Declares the overflow track for the present depth, unless that has been done. */
char *ct_pf_declare_overflow(char *out, struct ct_pf_sequence *sequence);

/* Declares a track that belongs to the sequence's process, and not to a thread. */
char *ct_pf_put_child_track(char *out, const struct ct_pf_sequence *sequence, uint64_t uuid,
                            const char *name, bool is_counter);

/*
 * A packet that starts (`phase` 's') or finishes ('f') an arrow at the instant that any track has
 * at `time`. Unlike the ids on an event, it can start one at an instant that is written already.
 */
char *ct_pf_put_arrow_end(char *out, const struct ct_pf_sequence *sequence, char phase, uint64_t id,
                          uint64_t track_uuid, uint64_t time);

/* The fields that every packet starts with. Needs a byte of slack. */
CT_INLINE char *ct_pf_put_header(char *out, const struct ct_pf_sequence *sequence)
{
    memcpy(out, sequence->header, sizeof sequence->header);
    return out + CT_PF_HEADER_SIZE;
}

CT_INLINE char *ct_pf_put_timed_header(char *out, struct ct_pf_sequence *sequence, uint64_t time)
{
    uint64_t delta = time > sequence->time ? time - sequence->time : 0;

    sequence->time += delta;
    return ct_pb_number(ct_pf_put_header(out, sequence), CT_PF_PACKET_TIMESTAMP, delta);
}

/* An event's type, and its track unless that is the default. */
CT_INLINE char *ct_pf_put_type(char *out, const struct ct_pf_sequence *sequence,
                               enum ct_pf_type type)
{
    uint32_t overflow = sequence->depth / CT_PF_TRACK_DEPTH;

    out = ct_pb_number(out, CT_PF_EVENT_TYPE, type);
    return overflow ? ct_pb_number(out, CT_PF_EVENT_TRACK, sequence->uuid + overflow) : out;
}
