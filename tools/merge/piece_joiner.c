#include "merge/piece_joiner.h"

#include "base/hash_table.h"
#include "cli/xalloc.h"
#include "input/event_buffer.h"
#include "stream/site.h"
#include "stream/stream_builder.h"

/* How far apart a cut end and its resumed begin may be: 1 ns, and in JSON 1 more for each level. */
#define CUT_TOLERANCE (2 * (uint64_t)CT_DEPTH_MAX)

/* A thread or lane, which is recognised from piece to piece by its process, tid and kind. */
struct known_track {
    uint32_t track; /* in the output, plus 1; 0 while it has none */
    int32_t tid;    /* in the output */
    uint64_t name;  /* a hash */
};

struct joined_track {
    uint64_t key; /* in `known_tracks` */
    size_t piece; /* the last that declared it */
    size_t held;  /* cut ends that are held back, in case the next piece resumes their spans */
    size_t held_piece;
    uint64_t held_time;
};

struct joiner {
    struct ct_input input;
    struct ct_input *const *pieces;
    size_t count, current;
    uint32_t *numbers; /* by the current piece's track: the output's track plus 1, or 0 */
    size_t number_count;
    struct joined_track *tracks; /* by the output's track */
    size_t track_count;
    struct ct_hash_table known_tracks;
    struct ct_hash_table lane_tids; /* the set of those in use, by process and tid */
    int32_t spare_tid;              /* counts down, for lanes whose own tid is in use */
    size_t holding;                 /* how many tracks have held ends */
    struct ct_event_buffer buffer;
    struct ct_stream_builder stream;
};

static void put_held_ends(struct joiner *self, uint32_t number)
{
    struct joined_track *track = &self->tracks[number];
    struct ct_event end = ct_cut_end(number, track->held_time);
    self->holding -= track->held > 0;
    for (; track->held; track->held--)
        ct_stream_builder_put(&self->stream, &end);
}

static void end_track(struct joiner *self, uint32_t number, uint64_t time)
{
    struct known_track *known =
        ct_hash_table_find(&self->known_tracks, self->tracks[number].key, 0);

    put_held_ends(self, number);
    ct_stream_builder_end_track(&self->stream, number, time);
    if (!known || known->track != number + 1)
        return;
    known->track = 0;
    if (self->stream.state.tracks[number].info.kind == CT_THREAD_TRACK)
        ct_hash_table_remove(&self->known_tracks, known);
}

/*
 * Finds or adds the track in `known_tracks`. Lanes get their tids anew each time that tracing is
 * switched on, so after a gap a lane with a known tid but another name is a different lane.
 */
static struct known_track *find_known_track(struct joiner *self, const struct ct_track *info,
                                            uint64_t *key)
{
    uint64_t thread_key = ct_hash(info->process.key) + (uint64_t)info->tid;
    uint64_t name = ct_hash_bytes(0, info->name, strlen(info->name));
    bool is_lane = info->kind != CT_THREAD_TRACK;

    *key = ct_hash(thread_key) + info->kind;

    struct known_track *known = ct_hash_table_find(&self->known_tracks, *key, 0);

    if (known && (!is_lane || info->kind == CT_RANGE_LANE || known->name == name ||
                  self->pieces[self->current]->window.time <= self->input.end + CUT_TOLERANCE)) {
        known->name = name;
        return known;
    }
    if (!known)
        known = ct_allocated(ct_hash_table_add(&self->known_tracks, *key, 0, sizeof *known));
    *known = (struct known_track){.tid = info->tid, .name = name};
    if (is_lane && ct_hash_table_find(&self->lane_tids, thread_key, 0))
        known->tid = self->spare_tid--;
    else if (is_lane)
        CT_REQUIRE_MEMORY(ct_hash_table_add(&self->lane_tids, thread_key, 0, 0));
    return known;
}

/* False if there is no track to be had. */
static bool declare(struct joiner *self, const struct ct_event *event)
{
    struct ct_track info = *(const struct ct_track *)event->value.payload;
    uint64_t key;

    CT_XRESERVE(self->numbers, self->number_count, event->track + 1);

    uint32_t *number = &self->numbers[event->track];

    if (!*number) {
        struct known_track *known = find_known_track(self, &info, &key);

        info.tid = known->tid;
        if (!known->track || self->tracks[known->track - 1].piece == self->current)
            known->track = ct_stream_builder_add_track(&self->stream, &info, event->time) + 1;
        if (!known->track)
            return false;
        CT_XRESERVE(self->tracks, self->track_count, known->track);
        *number = known->track;
        self->tracks[*number - 1].key = key;
        self->tracks[*number - 1].piece = self->current;
    }
    ct_stream_builder_rename(&self->stream, *number - 1, info.name);
    return true;
}

/* Whether the event is the cut begin that continues the outermost span with a held end. */
static bool resumes(const struct joiner *self, const struct ct_event *event)
{
    const struct joined_track *track = &self->tracks[event->track];
    const struct ct_track_state *state = &self->stream.state.tracks[event->track];
    uint32_t site = state->open[state->depth - track->held].site;

    return event->kind == CT_BEGIN && (event->flags & CT_CUT) &&
           track->held_piece + 1 == self->current &&
           event->time + CUT_TOLERANCE >= track->held_time &&
           event->time <= track->held_time + CUT_TOLERANCE &&
           ct_site(site)->name_site == ct_site(event->site)->name_site;
}

static bool may_be_resumed(const struct joiner *self, const struct ct_event *event)
{
    return event->kind == CT_END && (event->flags & CT_CUT) && self->current + 1 < self->count &&
           event->time + CUT_TOLERANCE >= self->pieces[self->current + 1]->window.time;
}

static void put_on_track(struct joiner *self, struct ct_event event)
{
    event.track = self->numbers[event.track] - 1;
    event.thread = self->numbers[event.thread] - 1;

    struct joined_track *track = &self->tracks[event.track];
    bool hold = may_be_resumed(self, &event);

    if (track->held && resumes(self, &event)) {
        self->holding -= --track->held == 0;
        return;
    }
    if (track->held &&
        !(hold && track->held_piece == self->current && track->held_time == event.time))
        put_held_ends(self, event.track);
    if (!hold) {
        ct_stream_builder_put(&self->stream, &event);
        return;
    }
    self->holding += track->held++ == 0;
    track->held_piece = self->current;
    track->held_time = event.time;
}

/* Held ends that the new piece has not resumed by now must be written before the PROGRESS. */
static void put_progress(struct joiner *self, const struct ct_event *event)
{
    for (uint32_t number = 0; self->holding && number < self->track_count; number++)
        if (self->tracks[number].held_piece < self->current &&
            self->tracks[number].held_time + CUT_TOLERANCE < event->time)
            put_held_ends(self, number);
    ct_batch_add(&self->stream.batch, event);
}

static bool join_event(struct joiner *self, const struct ct_event *event)
{
    if (event->kind == CT_TRACK)
        return declare(self, event);
    if (event->kind == CT_PROGRESS) {
        put_progress(self, event);
    } else if (event->kind == CT_TRACK_END) {
        end_track(self, self->numbers[event->track] - 1, event->time);
        self->numbers[event->track] = 0;
    } else {
        put_on_track(self, *event);
    }
    return true;
}

/* No span is resumed across a gap. */
static void add_gap_before_next(struct joiner *self, const struct ct_input *piece)
{
    struct ct_gap gap;

    if (self->current == self->count ||
        !ct_gap_between_pieces(ct_input_stop_edge(piece),
                               ct_input_start_edge(self->pieces[self->current]), &gap))
        return;
    for (uint32_t number = 0; number < self->track_count; number++)
        put_held_ends(self, number);
    CT_REQUIRE_MEMORY(
        ct_stream_builder_add_gap(&self->stream, &piece->window.process, piece->end, gap));
}

/* A track that this piece has not declared again ended before the piece began. */
static int end_piece(struct joiner *self, struct ct_error *error)
{
    struct ct_input *piece = self->pieces[self->current];

    for (uint32_t number = 0; number < self->stream.state.count; number++) {
        if (!ct_track_state(&self->stream.state, number))
            continue;
        if (self->tracks[number].piece < self->current)
            end_track(self, number, piece->window.time);
        else if (self->tracks[number].held_piece < self->current)
            put_held_ends(self, number);
    }
    for (size_t track = 0; track < self->number_count; track++)
        self->numbers[track] = 0;
    self->input.end = CT_MAX(self->input.end, piece->end);
    self->current++;
    add_gap_before_next(self, piece);
    return ct_input_rewind(piece, error);
}

static int joiner_read(struct ct_input *input, const struct ct_event **events,
                       struct ct_error *error)
{
    struct joiner *self = CT_CONTAINER(input, struct joiner, input);
    int count = 0;

    while (count == 0 && self->current < self->count) {
        count = ct_input_read(self->pieces[self->current], events, error);
        for (int i = 0; i < count; i++)
            if (!join_event(self, &(*events)[i]))
                return CT_FAIL(error, ENOMEM, "%s: out of memory, or of tracks", input->name);
        if (count == 0)
            count = end_piece(self, error);
        if (count >= 0)
            count = ct_event_buffer_take_batch(&self->buffer, &self->stream.batch, events, error);
    }
    return count;
}

static void joiner_close(struct ct_input *input)
{
    struct joiner *self = CT_CONTAINER(input, struct joiner, input);

    ct_free(self->numbers);
    ct_free(self->tracks);
    ct_hash_table_free(&self->known_tracks);
    ct_hash_table_free(&self->lane_tids);
    ct_event_buffer_free(&self->buffer);
    ct_stream_builder_free(&self->stream);
    ct_free(self);
}

struct ct_input *ct_pieces_join(struct ct_input *const *pieces, size_t count)
{
    static const struct ct_input_calls calls = {.read = joiner_read, .close = joiner_close};
    struct joiner *self = ct_xalloc(sizeof *self);
    self->input = *pieces[0];
    self->input.calls = &calls;
    self->pieces = pieces;
    self->count = count;
    self->spare_tid = 2 * CT_LANE_TID - 1;
    ct_stream_builder_reset(&self->stream, ct_event_buffer_sink(&self->buffer));
    return &self->input;
}
