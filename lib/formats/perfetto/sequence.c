#include "formats/perfetto/sequence.h"

#include "base/hash_table.h"
#include "base/number.h"

/* Sequence ids whose varint has four bytes. */
#define FIRST_ID (UINT32_C(1) << 21)
#define ID_COUNT ((UINT32_C(1) << 28) - FIRST_ID)

/* The ids start at a number that differs from file to file, so that `cat` can join files. */
static uint32_t next_id(struct ct_pf_file *file)
{
    return FIRST_ID + (uint32_t)((file->seed % ID_COUNT + file->sequences++) % ID_COUNT);
}

static char *put_id(char *out, uint32_t id, enum ct_pf_packet_flag flag)
{
    return ct_pb_number(ct_pb_number(out, CT_PF_PACKET_SEQUENCE, id), CT_PF_PACKET_FLAGS, flag);
}

static char *put_clock(char *out, enum ct_pf_clock id, uint64_t time)
{
    char *clock = ct_pb_open(out, CT_PF_SNAPSHOT_CLOCK);

    out = ct_pb_number(ct_pb_number(clock, CT_PF_CLOCK_ID, id), CT_PF_CLOCK_TIME, time);
    if (id == CT_PF_SEQUENCE_CLOCK)
        out = ct_pb_number(out, CT_PF_CLOCK_INCREMENTAL, true);
    return ct_pb_close(clock, out);
}

/* The sequence's own clock also keeps Perfetto from comparing this snapshot with others. */
static char *put_clocks(char *out, uint64_t time, int64_t wall_offset)
{
    char *snapshot = ct_pb_open(out, CT_PF_PACKET_CLOCK_SNAPSHOT);

    out = put_clock(put_clock(snapshot, CT_PF_MONOTONIC, time), CT_PF_SEQUENCE_CLOCK, time);
    if (wall_offset > 0)
        out = put_clock(out, CT_PF_REALTIME, time + (uint64_t)wall_offset);
    return ct_pb_close(snapshot, ct_pb_number(out, CT_PF_SNAPSHOT_PRIMARY, CT_PF_MONOTONIC));
}

char *ct_pf_file_start(char *out, struct ct_pf_file *file, const struct ct_window *window,
                       uint64_t piece)
{
    char *packet = ct_pb_open(out, CT_PF_TRACE_PACKET);

    *file = (struct ct_pf_file){
        .start_time = window->time,
        .seed = ct_hash(ct_hash(window->process.key + piece) + window->time),
    };
    out = put_id(packet, next_id(file), CT_PF_STARTS_STATE);
    return ct_pb_close(packet, put_clocks(out, window->time, window->process.wall_offset));
}

static char *put_defaults(char *out, uint64_t uuid)
{
    char *defaults = ct_pb_open(out, CT_PF_PACKET_DEFAULTS);
    char *event = ct_pb_open(defaults, CT_PF_DEFAULTS_EVENT);

    out = ct_pb_close(event, ct_pb_number(event, CT_PF_EVENT_DEFAULTS_TRACK, uuid));
    return ct_pb_close(defaults, ct_pb_number(out, CT_PF_DEFAULTS_CLOCK, CT_PF_SEQUENCE_CLOCK));
}

/*
 * A lane's tid is made up anew in each window, so `cat` must not take it for the same lane. A lane
 * that keeps its name is told by that; one for fibers changes its name, and is new in each file.
 */
static uint64_t identity_of(const struct ct_pf_file *file, const struct ct_track *info)
{
    const uint64_t tid = (uint32_t)info->tid;

    if (info->kind == CT_THREAD_TRACK)
        return tid;
    return info->kind == CT_FIBER_LANE ? file->seed + tid
                                       : ct_hash_bytes(tid, info->name, strlen(info->name));
}

static char *start_sequence(char *out, struct ct_pf_file *file, struct ct_pf_sequence *sequence)
{
    uint32_t id = next_id(file);
    char *packet = ct_pb_open(out, CT_PF_TRACE_PACKET);

    /* A thread id is reused only after a track has ended, so `ended_tracks` gives it a new uuid. */
    sequence->process_uuid = ct_pf_uuid(ct_hash(sequence->info.process.key));
    sequence->uuid = ct_pf_uuid(ct_hash(ct_hash(sequence->process_uuid + file->ended_tracks) +
                                        identity_of(file, &sequence->info)));
    sequence->time = file->start_time;
    sequence->depth = 0;
    sequence->overflow_tracks = 0;
    sequence->live = true;
    if (sequence->sent)
        memset(sequence->sent, 0, sequence->sent_count);
    put_id(sequence->header, id, CT_PF_NEEDS_STATE);
    out = put_defaults(put_id(packet, id, CT_PF_STARTS_STATE), sequence->uuid);
    return ct_pb_close(packet, put_clocks(out, sequence->time, 0));
}

/* The packet has a time so that Perfetto can order the declarations if a pid is reused. */
static char *put_process(char *out, struct ct_pf_sequence *sequence, uint64_t time)
{
    char *packet = ct_pb_open(out, CT_PF_TRACE_PACKET);
    char *track = ct_pb_open(ct_pf_put_timed_header(packet, sequence, time), CT_PF_PACKET_TRACK);
    char *process = ct_pb_open(ct_pb_number(track, CT_PF_TRACK_UUID, sequence->process_uuid),
                               CT_PF_TRACK_PROCESS);

    out = ct_pb_number(process, CT_PF_PROCESS_PID, (uint64_t)sequence->info.process.pid);
    out = ct_pb_string(out, CT_PF_PROCESS_NAME, sequence->info.process.name);
    return ct_pb_close(packet, ct_pb_close(track, ct_pb_close(process, out)));
}

static char *put_thread(char *out, struct ct_pf_sequence *sequence, uint64_t time)
{
    const struct ct_track *info = &sequence->info;
    char *packet = ct_pb_open(out, CT_PF_TRACE_PACKET);
    char *track = ct_pb_open(ct_pf_put_timed_header(packet, sequence, time), CT_PF_PACKET_TRACK);
    char *thread =
        ct_pb_open(ct_pb_number(track, CT_PF_TRACK_UUID, sequence->uuid), CT_PF_TRACK_THREAD);

    out = ct_pb_number(thread, CT_PF_THREAD_PID, (uint64_t)info->process.pid);
    out = ct_pb_number(out, CT_PF_THREAD_TID, (uint64_t)info->tid);
    if (*info->name)
        out = ct_pb_string(out, CT_PF_THREAD_NAME, info->name);
    return ct_pb_close(packet, ct_pb_close(track, ct_pb_close(thread, out)));
}

char *ct_pf_put_child_track(char *out, const struct ct_pf_sequence *sequence, uint64_t uuid,
                            const char *name, bool is_counter)
{
    char *packet = ct_pb_open(out, CT_PF_TRACE_PACKET);
    char *track = ct_pb_open(ct_pf_put_header(packet, sequence), CT_PF_PACKET_TRACK);

    out = ct_pb_number(track, CT_PF_TRACK_UUID, uuid);
    out = ct_pb_number(out, CT_PF_TRACK_PARENT, sequence->process_uuid);
    out = ct_pb_string(out, CT_PF_TRACK_NAME, name);
    if (is_counter)
        out = ct_pb_ascii(out, CT_PF_TRACK_COUNTER, "");
    return ct_pb_close(packet, ct_pb_close(track, out));
}

char *ct_pf_declare_track(char *out, struct ct_pf_file *file, struct ct_pf_sequence *sequence,
                          const struct ct_event *event)
{
    sequence->info = *(const struct ct_track *)event->value.payload;
    if (!sequence->live)
        out = start_sequence(out, file, sequence);
    if (file->last_process != sequence->process_uuid)
        out = put_process(out, sequence, event->time);
    file->last_process = sequence->process_uuid;
    if (sequence->info.kind == CT_THREAD_TRACK)
        return put_thread(out, sequence, event->time);
    return ct_pf_put_child_track(out, sequence, sequence->uuid, sequence->info.name, false);
}

char *ct_pf_declare_overflow(char *out, struct ct_pf_sequence *sequence)
{
    uint32_t overflow = sequence->depth / CT_PF_TRACK_DEPTH;
    char name[sizeof sequence->info.name + (size_t)2 * CT_NUMBER_MAX];

    if (overflow <= sequence->overflow_tracks)
        return out;
    sequence->overflow_tracks = overflow;

    char *end = ct_put(name, sequence->info.name, strlen(sequence->info.name));

    *ct_put_u64(CT_PUT_LITERAL(end, " from depth "), sequence->depth) = '\0';
    return ct_pf_put_child_track(out, sequence, sequence->uuid + overflow, name, false);
}

char *ct_pf_put_arrow_end(char *out, const struct ct_pf_sequence *sequence, char phase, uint64_t id,
                          uint64_t track_uuid, uint64_t time)
{
    char *packet = ct_pb_open(out, CT_PF_TRACE_PACKET);

    out = ct_pb_number(ct_pf_put_header(packet, sequence), CT_PF_PACKET_TIMESTAMP, time);

    char *event =
        ct_pb_open(ct_pb_number(out, CT_PF_PACKET_CLOCK, CT_PF_MONOTONIC), CT_PF_PACKET_EVENT);

    out = ct_pb_ascii(ct_pb_ascii(event, CT_PF_EVENT_NAME, "flow"), CT_PF_EVENT_CATEGORY, "flow");

    char *legacy = ct_pb_open(ct_pb_number(out, CT_PF_EVENT_TRACK, track_uuid), CT_PF_EVENT_LEGACY);

    out = ct_pb_number(ct_pb_number(legacy, CT_PF_LEGACY_PHASE, (uint64_t)phase), CT_PF_LEGACY_ID,
                       id);
    out = ct_pb_number(out, CT_PF_LEGACY_BIND_TO_ENCLOSING, true);
    return ct_pb_close(packet, ct_pb_close(event, ct_pb_close(legacy, out)));
}
