/* Turns a trace's sorted records into a stream that keeps the model's rules. */
#ifndef CT_INPUT_JSON_REPLAY_H
#define CT_INPUT_JSON_REPLAY_H

#include "base/min_heap.h"
#include "input/json/trace.h"
#include "stream/lane_set.h"

struct open_span {
    uint64_t end;   /* CT_NEVER until a record ends it */
    unsigned cut;   /* enum ct_json_record_cut */
    bool lacks_end; /* the file has no end for it */
};

struct replay_thread {
    bool declared;
    uint32_t track;
    uint64_t records_done;
    struct open_span *open;
    size_t depth, capacity;
    struct ct_lane_set overlaps; /* for spans that do not nest */
};

struct ct_replay_range {
    uint32_t process, lane, name_site;
    uint32_t outer; /* the track of the open range with the same id before it, or CT_NO_TRACK */
};

struct ct_json_replay {
    const struct ct_json_trace *trace;
    struct replay_thread *threads;
    struct ct_min_heap ends;         /* of whole spans; the tie holds the thread and the lane */
    struct ct_lane_set *range_lanes; /* by process */
    struct ct_replay_range *ranges;  /* by track */
    size_t range_capacity;
    struct ct_hash_table innermost_ranges; /* by id and scope, to the track */
    struct ct_hash_table arrows;           /* by id in the model, to the scope that is using it */
    uint64_t records_done, progress;
    uint64_t stray_ends, unended, overlapping;
    struct ct_stream_builder stream;
};

/* `replay` is zeroed, and needs freeing even after a failure. `sink` only gets writes. */
int ct_replay_begin(struct ct_json_replay *replay, const struct ct_json_trace *trace,
                    struct ct_sink *sink, struct ct_error *error);
int ct_replay_take(struct ct_json_replay *replay, const struct ct_json_record *record,
                   struct ct_error *error);
void ct_replay_end(struct ct_json_replay *replay);
void ct_replay_free(struct ct_json_replay *replay);

/* Between replay.c and links.c. `event` has the record's time, track, site and value. */
void ct_replay_put_args(struct ct_json_replay *replay, const struct ct_json_record *record,
                        const struct ct_event *event);
int ct_replay_out_of_tracks(const struct ct_json_replay *replay, struct ct_error *error);
int ct_replay_range(struct ct_json_replay *replay, const struct ct_json_record *record,
                    struct ct_event *event, struct ct_error *error);
int ct_replay_arrow(struct ct_json_replay *replay, const struct ct_json_record *record,
                    struct ct_event *event, struct ct_error *error);

#endif
