/* Reads a .ctrace file as an input. Several windows in one file are joined into one. */
#include "cli/progress.h"
#include "cli/status.h"
#include "cli/xalloc.h"
#include "formats/ctrace/reader.h"
#include "input/event_buffer.h"
#include "input/readers.h"

#define CHUNK (30 * CT_KIB)
#define WARNINGS_MAX 10

/* The state of one pass over the file. It is zeroed at a rewind, and set up by the next read. */
struct pass {
    struct ct_ctrace_reader *reader;
    uint64_t damage_seen;
    bool started, ended;       /* a window has begun; the file has ended */
    struct ct_process process; /* of the latest window */
    uint64_t latest; /* of all events so far; a cut end may be later than its window's stop */
    bool *live;      /* by track */
    size_t track_count;
    struct ct_event_buffer between; /* the events to be returned between two windows */
};

struct ctrace_input {
    struct ct_input input;
    struct ct_input_file file;
    uint64_t damage_reported;
    struct pass pass;
};

static struct ctrace_input *ctrace_of(struct ct_input *input)
{
    return CT_CONTAINER(input, struct ctrace_input, input);
}

static int fill_reader(struct ctrace_input *self, struct ct_error *error)
{
    size_t size;
    void *room = ct_ctrace_room(self->pass.reader, &size);
    int got = ct_input_file_read(&self->file, room, CT_MIN(size, CHUNK), error);

    if (got >= 0)
        ct_ctrace_filled(self->pass.reader, (size_t)got);
    return CT_MIN(got, 0);
}

/* Each damaged part gets one warning, however often the file is read. */
static void warn_of_damage(struct ctrace_input *self, const char *text)
{
    if (++self->pass.damage_seen <= self->damage_reported)
        return;
    if (++self->damage_reported <= WARNINGS_MAX)
        ct_cli_warn("%s: %s", self->input.name, text);
    else if (self->damage_reported == WARNINGS_MAX + 1)
        ct_cli_warn("%s: there is more damage, which is not listed", self->input.name);
}

static int next_item(struct ctrace_input *self, struct ct_ctrace_item *item, struct ct_error *error)
{
    if (!self->pass.reader)
        self->pass.reader = ct_allocated(ct_ctrace_reader_new());
    for (;;) {
        int code = ct_ctrace_next(self->pass.reader, item, error);

        if (code)
            return CT_FAIL(error, -code, "%s: %s", self->input.name, error->text);
        if (item->kind == CT_CTRACE_DAMAGE)
            warn_of_damage(self, item->text);
        else if (item->kind != CT_CTRACE_NEED_INPUT)
            return 0;
        else if ((code = fill_reader(self, error)))
            return code;
    }
}

/* Keeps `live` and `latest` up to date. */
static void note_tracks(struct pass *pass, const struct ct_ctrace_item *item)
{
    uint64_t latest = pass->latest;

    for (const struct ct_event *event = item->events; event < item->events + item->count; event++) {
        latest = CT_MAX(latest, event->time);
        if (CT_LIKELY(event->kind != CT_TRACK && event->kind != CT_TRACK_END))
            continue;
        CT_XRESERVE(pass->live, pass->track_count, event->track + 1);
        pass->live[event->track] = event->kind == CT_TRACK;
    }
    pass->latest = latest;
}

/* The next window numbers its tracks anew, so each track of the previous one gets a TRACK_END. */
static int end_tracks(struct ctrace_input *self, struct ct_error *error)
{
    int code = 0;

    for (uint32_t track = 0; track < self->pass.track_count && code == 0; track++) {
        struct ct_event end =
            ct_event_at(CT_TRACK_END, track, CT_MAX(self->input.end, self->pass.latest));

        if (self->pass.live[track])
            code = ct_event_buffer_add(&self->pass.between, &end, 1, error);
        self->pass.live[track] = false;
    }
    return code;
}

/* At the stop of the latest window, whose tracks it ends. */
static int add_gap(struct ctrace_input *self, struct ct_gap gap, struct ct_error *error)
{
    struct ct_gap_events added;
    const int code = end_tracks(self, error);

    ct_gap_events_init(&added, 0, &self->pass.process, self->input.end, gap);
    return code ? code
                : ct_event_buffer_add(&self->pass.between, added.events, CT_COUNT(added.events),
                                      error);
}

static int begin_window(struct ctrace_input *self, const struct ct_ctrace_item *start,
                        struct ct_error *error)
{
    const struct ct_piece_edge edge = {start->window->time, start->piece, false};
    struct ct_gap gap;

    if (self->pass.started && edge.time < self->input.end)
        return CT_FAIL(error, EBADMSG,
                       "%s holds several traces that are not in time order: keep them in files "
                       "of their own, and use '" CT_PROGRAM " merge'",
                       self->input.name);

    const bool has_gap = self->pass.started &&
                         start->window->process.key == self->pass.process.key &&
                         ct_gap_between_pieces(ct_input_stop_edge(&self->input), edge, &gap);
    const int code = has_gap ? add_gap(self, gap, error) : end_tracks(self, error);

    self->pass.started = true;
    self->pass.process = start->window->process;
    self->input.last_piece = start->piece;
    return code;
}

static int ctrace_read(struct ct_input *input, const struct ct_event **events,
                       struct ct_error *error)
{
    struct ctrace_input *self = ctrace_of(input);
    struct ct_ctrace_item item;
    int code = 0;

    while (code == 0 && !self->pass.ended && (code = next_item(self, &item, error)) == 0) {
        if (item.kind == CT_CTRACE_EVENTS) {
            *events = item.events;
            note_tracks(&self->pass, &item);
            return (int)item.count;
        }
        self->pass.ended = item.kind == CT_CTRACE_END;
        if (item.kind == CT_CTRACE_STOP)
            input->end = item.time;
        else if (item.kind == CT_CTRACE_START)
            code = begin_window(self, &item, error);
        else if (item.has_lost_end)
            code = add_gap(self, (struct ct_gap){.cause = CT_GAP_DAMAGE}, error);
        if (code == 0 && self->pass.between.count)
            return ct_event_buffer_take(&self->pass.between, events);
    }
    return code;
}

static void end_pass(struct pass *pass)
{
    ct_ctrace_reader_free(pass->reader);
    ct_free(pass->live);
    ct_event_buffer_free(&pass->between);
    *pass = (struct pass){0};
}

static int ctrace_rewind(struct ct_input *input, struct ct_error *error)
{
    end_pass(&ctrace_of(input)->pass);
    return ct_input_file_rewind(&ctrace_of(input)->file, error);
}

static void ctrace_close(struct ct_input *input)
{
    struct ctrace_input *self = ctrace_of(input);

    end_pass(&self->pass);
    gzclose_r(self->file.stream);
    ct_free(self);
}

int ct_ctrace_input_open(struct ct_input **input, struct ct_input_file *file,
                         struct ct_error *error)
{
    static const struct ct_input_calls calls = {ctrace_read, ctrace_rewind, ctrace_close};
    struct ctrace_input *self = ct_xalloc(sizeof *self);
    struct ct_ctrace_item item;

    *input = &self->input;
    self->input = (struct ct_input){.calls = &calls, .name = file->name, .size = file->size};
    self->file = *file;
    file->stream = NULL;
    ct_progress_expect(file->size);

    int code = next_item(self, &item, error);

    if (code)
        return code;
    if (item.kind != CT_CTRACE_START)
        return CT_FAIL(error, EBADMSG, "%s: no part of the trace is whole", file->name);
    self->pass.started = true;
    self->pass.process = item.window->process;
    self->input.window = *item.window;
    self->input.first_piece = self->input.last_piece = item.piece;
    self->input.origin = self->input.end = item.window->time;
    return 0;
}
