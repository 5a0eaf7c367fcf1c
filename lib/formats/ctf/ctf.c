#include "formats/ctf/ctf.h"

#include "base/min_heap.h"
#include "base/trace_directory.h"
#include "formats/ctf/events.h"
#include "formats/ctf/metadata.h"
#include "formats/ctf/streams.h"
#include "stream/gap.h"
#include "stream/stream_state.h"

/*
 * Events come in runs from one thread. This many bytes of them are sorted before they are written.
 */
#define SORTED_BYTES (256 * CT_KIB)

struct ctf {
    struct ct_sink sink;
    struct ct_file *directory;
    bool in_window;
    struct ct_process process; /* the window's */
    uint64_t time_limit;
    uint64_t progress;         /* the latest CT_PROGRESS */
    uint64_t written_progress; /* the files have every event before this time */
    bool has_new_events;       /* since the last flush */
    struct ct_stream_state state;
    struct ct_ctf_streams streams;
    /* A run is records whose time does not fall. Each has its first time and offset in the heap. */
    struct ct_min_heap runs;
    uint64_t last_time;
    size_t used;
    uint8_t records[SORTED_BYTES + CT_CTF_EVENT_MAX];
};

static struct ctf *ctf_of(struct ct_sink *sink)
{
    return CT_CONTAINER(sink, struct ctf, sink);
}

/* Merges the runs. Events of equal time keep their order, since their offsets break the tie. */
static int write_records(struct ctf *ctf, struct ct_error *error)
{
    int code = 0;

    while (ctf->runs.count && code == 0) {
        const struct ct_ctf_record record = ct_ctf_record_at(ctf->records + ctf->runs.entries->tie);
        const size_t next = (size_t)(record.event + record.size - ctf->records);
        const uint64_t next_time =
            next < ctf->used ? ct_ctf_record_at(ctf->records + next).time : 0;

        code = ct_ctf_streams_add(&ctf->streams, record.time, record.event, record.size, error);
        if (next < ctf->used && next_time >= record.time)
            ct_min_heap_replace_first(&ctf->runs, (struct ct_min_heap_entry){next_time, next});
        else
            ct_min_heap_pop(&ctf->runs);
    }
    ctf->runs.count = ctf->used = 0;
    if (code == 0 && (code = ct_ctf_streams_flush(&ctf->streams, error)) == 0 &&
        !ctf->directory->is_cut_short)
        ctf->written_progress = ctf->progress;
    ctf->directory->size = ctf->streams.written;
    return code;
}

/* Call it before the event is applied to `state`, so that an end still finds its begin there. */
static bool add_records(struct ctf *ctf, const struct ct_event *event)
{
    const struct ct_track_state *track = ct_track_state(&ctf->state, event->track);
    const struct ct_track_state *thread = ct_track_state(&ctf->state, event->thread);
    struct ct_ctf_event item = {event, event, .time = CT_MIN(event->time, ctf->time_limit)};

    if (event->kind == CT_TRACK) {
        item.track = item.thread = event->value.payload;
    } else if (track && (event->kind != CT_END || track->depth)) {
        item.begin = event->kind == CT_END ? &track->open[track->depth - 1] : event;
        item.track = &track->info;
        item.thread = thread ? &thread->info : item.track;
    } else {
        return false;
    }
    if ((ctf->used == 0 || item.time < ctf->last_time) &&
        !ct_min_heap_push(&ctf->runs, (struct ct_min_heap_entry){item.time, ctf->used}))
        return false;
    ctf->last_time = item.time;
    ctf->used = (size_t)(ct_ctf_store_records(ctf->records + ctf->used, &item) - ctf->records);
    ctf->has_new_events = true;
    return true;
}

static int ctf_write(struct ct_sink *sink, const struct ct_event *events, size_t count,
                     struct ct_error *error)
{
    struct ctf *ctf = ctf_of(sink);
    int code = 0;

    for (const struct ct_event *event = events; event < events + count && code == 0; event++) {
        if (event->kind == CT_PROGRESS)
            ctf->progress = CT_MIN(event->time, ctf->time_limit);
        else if (!add_records(ctf, event) || !ct_stream_state_apply(&ctf->state, event))
            code = CT_FAIL_MEMORY(error);
        else if (ctf->used >= SORTED_BYTES)
            code = write_records(ctf, error);
    }

    /* The records count already, so that rotation does not overshoot its size by SORTED_BYTES. */
    ctf->directory->size = ctf->streams.written + ctf->used;
    return code;
}

/*
 * Until it is complete, a trace ends with a gap from where its events may be missing. So the trace
 * of a killed process says so, and one on a full disk needs no more space to say it.
 */
static int end_with_gap(struct ctf *ctf, enum ct_gap_cause cause, struct ct_error *error)
{
    uint8_t bytes[CT_CTF_LAST_EVENT_MAX];
    struct ct_gap_events gap;
    const struct ct_event *event = &gap.events[1];

    ct_gap_events_init(&gap, 0, &ctf->process, ctf->written_progress,
                       (struct ct_gap){.cause = cause});
    ct_ctf_store_records(bytes,
                         &(struct ct_ctf_event){event, event, &gap.lane, &gap.lane, event->time});

    const struct ct_ctf_record record = ct_ctf_record_at(bytes);

    return ct_ctf_streams_set_last_event(&ctf->streams, record.time, record.event, record.size,
                                         error);
}

static int ctf_start(struct ct_sink *sink, const struct ct_window *window, struct ct_error *error)
{
    struct ctf *ctf = ctf_of(sink);
    int code = ct_file_open(ctf->directory, error);

    if (code)
        return code;
    ct_stream_state_clear(&ctf->state);
    ctf->process = window->process;
    ctf->time_limit = ct_ctf_time_limit(&window->process);
    ctf->progress = ctf->written_progress = CT_MIN(window->time, ctf->time_limit);

    char *text = (char *)ctf->records;
    const size_t size = (size_t)(ct_ctf_put_metadata(text, &window->process) - text);

    if ((code = ct_ctf_streams_start(&ctf->streams, text, size, error)) == 0)
        code = end_with_gap(ctf, CT_GAP_NO_END, error);
    ctf->in_window = code == 0;

    /* A part of the metadata would make a reader refuse the traces beside this one too. */
    if (code)
        ct_trace_directory_clear(ctf->directory->fd);
    return code;
}

static int ctf_flush(struct ct_sink *sink, struct ct_error *error)
{
    struct ctf *ctf = ctf_of(sink);

    if (!ctf->has_new_events)
        return 0;
    ctf->has_new_events = false;

    const int code = write_records(ctf, error);

    return code ? code : end_with_gap(ctf, CT_GAP_NO_END, error);
}

static int write_ending(struct ctf *ctf, uint64_t time, struct ct_error *error)
{
    int code = write_records(ctf, error);

    if (code == 0)
        code = ct_ctf_streams_close_file(&ctf->streams, error);
    if (!ctf->directory->is_cut_short)
        return ct_ctf_streams_set_last_event(&ctf->streams, CT_MIN(time, ctf->time_limit), NULL, 0,
                                             error);
    end_with_gap(ctf, CT_GAP_OUTPUT_FAILED, CT_IGNORE_ERROR);
    return code;
}

static int ctf_stop(struct ct_sink *sink, uint64_t time, struct ct_error *error)
{
    struct ctf *ctf = ctf_of(sink);
    const int code = ctf->in_window ? write_ending(ctf, time, error) : 0;
    const int closed = ct_ctf_streams_close_file(&ctf->streams, code ? CT_IGNORE_ERROR : error);

    ctf->in_window = ctf->has_new_events = false;
    return ct_file_close(ctf->directory, code ? code : closed, error);
}

static void ctf_close(struct ct_sink *sink)
{
    struct ctf *ctf = ctf_of(sink);

    ct_ctf_streams_free(&ctf->streams);
    ct_stream_state_free(&ctf->state);
    ct_min_heap_free(&ctf->runs);
    ct_free(ctf);
}

struct ct_sink *ct_ctf_sink(struct ct_file *directory)
{
    static const struct ct_sink_calls calls = {
        .start = ctf_start,
        .write = ctf_write,
        .flush = ctf_flush,
        .stop = ctf_stop,
        .close = ctf_close,
    };
    struct ctf *ctf = ct_alloc(sizeof *ctf);

    if (!ctf)
        return NULL;
    ctf->sink.calls = &calls;
    ctf->directory = ctf->streams.directory = directory;
    ctf->streams.fd = -1;
    return &ctf->sink;
}
