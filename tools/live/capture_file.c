#include "live/capture_file.h"

#include "base/alloc.h"
#include "base/time.h"
#include "cli/status.h"
#include "stream/gap.h"
#include "stream/process.h"
#include "table/human_text.h"

#define FLUSH_PERIOD (250 * CT_MS)

/* More than an event takes in any format, unless its name is very long. */
#define EVENT_BYTES 256

/* Reserved below the size limit, for the ends of the open spans and the format's trailer. */
#define CLOSING_BYTES (4 * CT_KIB)

static int flush_and_measure(struct ct_capture_file *file, struct ct_error *error)
{
    int code = ct_segment_writer_flush(&file->writer, error);
    uint64_t size = ct_output_file_size(&file->output);

    file->full = size >= file->limit;
    file->room = file->full ? 0 : file->limit - size;
    file->flush_at = ct_now() + FLUSH_PERIOD;
    return code;
}

/*
 * A sink buffers its output, so the file's size is known only after a flush. This writes as many
 * events as are sure to fit in `room`, and then flushes and measures again.
 */
static int write_within_limit(struct ct_sink *sink, const struct ct_event *events, size_t count,
                              struct ct_error *error)
{
    struct ct_capture_file *file = CT_CONTAINER(sink, struct ct_capture_file, limiter);
    int code = 0;

    for (size_t taken; count && !file->full && code == 0; events += taken, count -= taken) {
        for (taken = 0; taken < count && (file->room || !taken); taken++) {
            uint64_t worst_case = EVENT_BYTES + CT_JSON_GROWTH * (uint64_t)events[taken].length;

            file->room -= CT_MIN(file->room, worst_case);
            if (events[taken].kind == CT_PROGRESS)
                file->progress = events[taken].time;
        }
        code = ct_segment_writer_write(&file->writer, events, taken, error);
        if (code == 0 && file->room == 0)
            code = flush_and_measure(file, error);
    }
    return code;
}

void ct_note_new_pid(const struct ct_process *process, int32_t new_pid)
{
    ct_cli_note("the id of %s[%d] has been used before; it appears as %d", process->name,
                process->pid, new_pid);
}

void ct_warn_of_late_markers(const struct ct_merger *merger)
{
    uint64_t late = ct_merger_totals(merger).late_markers;

    if (late)
        ct_cli_warn("a process stalled, so %s flow marker%s came too late for an arrow",
                    ct_format_count(late).text, ct_plural(late));
}

int ct_capture_file_open(struct ct_capture_file **file, const struct ct_output_options *options,
                         uint64_t max_size, const struct ct_process *process,
                         struct ct_error *error)
{
    static const struct ct_sink_calls calls = {.write = write_within_limit};
    struct ct_output_options own = *options;
    struct ct_window window = {ct_now(), *process};
    size_t path_size = own.path ? strlen(own.path) + 1 : 0;
    struct ct_capture_file *opened = ct_alloc(sizeof *opened + path_size);

    if (!opened)
        return CT_FAIL_MEMORY(error);
    /* The times are on the command's clock, which differs in a time namespace. */
    ct_process_describe_clock(&window.process);
    opened->progress = window.time;
    opened->limiter.calls = &calls;
    opened->limit = max_size - CT_MAX(CT_MIN(max_size / 4, CLOSING_BYTES), max_size / 256);

    own.path = own.path ? memcpy(opened->path, own.path, path_size) : NULL;

    int code = ct_output_file_open(&opened->output, &own, NULL, error);
    opened->writer.sink = opened->output.sink;
    if (code == 0 && !(opened->merger = ct_merger_new(&opened->limiter, &window, ct_note_new_pid)))
        code = CT_FAIL_MEMORY(error);
    if (code == 0)
        code = ct_segment_writer_start(&opened->writer, &window, error);

    if (code == 0)
        *file = opened;
    else
        ct_capture_file_free(opened);
    return code;
}

int ct_capture_file_advance(struct ct_capture_file *file, uint64_t overdue, struct ct_error *error)
{
    int code = ct_merger_advance(file->merger, overdue, error);

    if (code || file->full || ct_now() < file->flush_at)
        return code;
    return flush_and_measure(file, error);
}

int ct_capture_file_mark_silent(struct ct_capture_file *file, const struct ct_process *process,
                                struct ct_error *error)
{
    const struct ct_window window = {ct_now(), *process};
    struct ct_sink *source = ct_merger_add_live(file->merger, 0);
    struct ct_gap_events gap;

    if (!source)
        return CT_FAIL_MEMORY(error);
    ct_gap_events_init(&gap, 0, process, window.time, (struct ct_gap){.cause = CT_GAP_NO_ANSWER});

    int code = ct_sink_start(source, &window, error);

    if (code == 0)
        code = ct_sink_write(source, gap.events, CT_COUNT(gap.events), error);
    ct_sink_close(source);
    return code;
}

static int mark_size_limit(struct ct_capture_file *file, struct ct_error *error)
{
    const struct ct_stream_state *state = &file->writer.state;
    struct ct_gap_events gap;

    ct_gap_events_init(&gap, ct_stream_state_unused_track(state),
                       state->count ? &state->tracks->info.process : &file->writer.window.process,
                       file->progress, (struct ct_gap){.cause = CT_GAP_SIZE_LIMIT});
    return ct_segment_writer_write(&file->writer, gap.events, CT_COUNT(gap.events), error);
}

/* A full file ends at its last event, and any other when the last stream did. */
static uint64_t end_time(const struct ct_capture_file *file)
{
    const struct ct_stream_state *state = &file->writer.state;
    uint64_t end = file->full ? 0 : ct_merger_totals(file->merger).end;

    for (size_t i = 0; i < state->count; i++)
        end = CT_MAX(end, state->tracks[i].time);
    return end;
}

int ct_capture_file_finish(struct ct_capture_file *file, struct ct_error *error)
{
    int code = ct_merger_finish(file->merger, error);

    if (code == 0 && file->full)
        code = mark_size_limit(file, error);
    if (code == 0)
        code = ct_segment_writer_stop(&file->writer, end_time(file), error);
    if (code == 0)
        code = ct_atomic_file_commit(&file->output.target, error);
    if (code) {
        ct_segment_writer_stop(&file->writer, end_time(file), CT_IGNORE_ERROR);
        ct_sink_close(file->output.sink);
        file->output.sink = NULL;
        if (ct_atomic_file_keep_partial(&file->output.target))
            ct_cli_warn("%s holds only what was written before the failure", file->path);
        return code;
    }
    ct_warn_of_late_markers(file->merger);
    if (strcmp(file->path, "-") != 0 && !file->is_temporary)
        ct_cli_note("wrote %s%s", file->path, file->full ? ", which ends at --max-size" : "");
    return 0;
}

void ct_capture_file_free(struct ct_capture_file *file)
{
    if (!file)
        return;
    if (file->writer.open)
        ct_segment_writer_stop(&file->writer, end_time(file), CT_IGNORE_ERROR);
    ct_merger_free(file->merger);
    ct_output_file_close(&file->output);
    ct_stream_state_free(&file->writer.state);
    ct_free(file);
}
