#include "live/capture_file.h"

#include "base/alloc.h"
#include "base/time.h"
#include "cli/status.h"
#include "stream/segment_writer.h"
#include "table/human_text.h"

#define FLUSH_PERIOD (250 * CT_MS)

/* More than an event takes in any format, unless its name is very long. */
#define EVENT_BYTES 256

/* Left free for the ends of the open spans, and for the file's own end. */
#define CLOSING_BYTES (4 * CT_KIB)

struct ct_capture_file {
    struct ct_sink gate; /* between the merger and the output */
    char *path;
    struct ct_output_file *output;
    struct ct_merger *merger;
    uint64_t limit;
    uint64_t room; /* bytes that may still be written before the size is looked at again */
    uint64_t flush_at;
    bool full;
    struct ct_segment_writer window;
};

static int measure(struct ct_capture_file *recording, struct ct_error *error)
{
    int code = ct_segment_writer_flush(&recording->window, error);
    uint64_t size = ct_output_file_size(recording->output);

    recording->full = size >= recording->limit;
    recording->room = recording->full ? 0 : recording->limit - size;
    recording->flush_at = ct_now() + FLUSH_PERIOD;
    return code;
}

/* Sinks hold bytes back, so the nearer the limit, the more often they are flushed and measured. */
static int gate_write(struct ct_sink *sink, const struct ct_event *events, size_t count,
                      struct ct_error *error)
{
    struct ct_capture_file *recording = CT_CONTAINER(sink, struct ct_capture_file, gate);
    int code = 0;

    for (size_t taken; count && !recording->full && code == 0; events += taken, count -= taken) {
        for (taken = 0; taken < count && (recording->room || !taken); taken++) {
            uint64_t most = EVENT_BYTES + CT_JSON_GROWTH * (uint64_t)events[taken].length;

            recording->room -= CT_MIN(recording->room, most);
        }
        code = ct_segment_writer_write(&recording->window, events, taken, error);
        if (code == 0 && recording->room == 0)
            code = measure(recording, error);
    }
    return code;
}

void ct_tell_new_pid(const struct ct_process *process, int32_t new_pid)
{
    ct_cli_note("the id of %s[%d] has been used before; it appears as %d", process->name,
                process->pid, new_pid);
}

void ct_tell_late_markers(const struct ct_merger *merger)
{
    uint64_t late = ct_merger_late_markers(merger);

    if (late)
        ct_cli_warn("a process stalled, so %s flow marker%s came too late for an arrow",
                    ct_format_count(late).text, ct_plural(late));
}

static int begin(struct ct_capture_file *recording, struct ct_output_options options,
                 const struct ct_window *window, struct ct_error *error)
{
    if (options.path && !(recording->path = ct_copy(options.path, strlen(options.path))))
        return CT_FAIL_MEMORY(error);
    options.path = recording->path;

    int code = ct_output_file_open(&recording->output, &options, NULL, error);

    if (code)
        return code;
    if (!(recording->merger = ct_merger_new(&recording->gate, window)))
        return CT_FAIL_MEMORY(error);
    ct_merger_on_new_pid(recording->merger, ct_tell_new_pid);
    recording->window.sink = ct_output_file_sink(recording->output);
    return ct_segment_writer_start(&recording->window, window, error);
}

int ct_capture_file_open(struct ct_capture_file **recording,
                         const struct ct_output_options *options, uint64_t max_size,
                         const struct ct_process *process, struct ct_error *error)
{
    static const struct ct_sink_calls calls = {.write = gate_write};
    struct ct_capture_file *made = ct_alloc(sizeof *made);

    if (!made)
        return CT_FAIL_MEMORY(error);
    made->gate.calls = &calls;
    made->limit = max_size - CT_MAX(CT_MIN(max_size / 4, CLOSING_BYTES), max_size / 256);

    int code = begin(made, *options, &(struct ct_window){ct_now(), *process}, error);

    if (code == 0)
        *recording = made;
    else
        ct_capture_file_free(made);
    return code;
}

struct ct_sink *ct_capture_file_add(struct ct_capture_file *recording)
{
    return ct_merger_add_live(recording->merger);
}

int ct_capture_file_advance(struct ct_capture_file *recording, uint64_t overdue,
                            struct ct_error *error)
{
    int code = ct_merger_advance(recording->merger, overdue, error);

    if (code || recording->full || ct_now() < recording->flush_at)
        return code;
    return measure(recording, error);
}

bool ct_capture_file_is_full(const struct ct_capture_file *recording)
{
    return recording->full;
}

static uint64_t end_of(const struct ct_capture_file *recording)
{
    const struct ct_stream_state *scene = &recording->window.scene;
    uint64_t end = recording->full ? 0 : ct_merger_end(recording->merger);

    for (size_t i = 0; i < scene->count; i++)
        end = CT_MAX(end, scene->tracks[i].time);
    return end;
}

/* A capture cannot be done over, so a part is worth keeping, though not in place of a whole. */
static void salvage(struct ct_capture_file *recording)
{
    struct ct_error ignored;

    ct_segment_writer_stop(&recording->window, end_of(recording), &ignored);
    if (ct_output_file_keep_partial(recording->output))
        ct_cli_warn("%s holds only what was written before the failure", recording->path);
}

int ct_capture_file_finish(struct ct_capture_file *recording, struct ct_error *error)
{
    int code = ct_merger_finish(recording->merger, error);

    if (code == 0)
        code = ct_segment_writer_stop(&recording->window, end_of(recording), error);
    if (code == 0)
        code = ct_output_file_commit(recording->output, error);
    if (code) {
        salvage(recording);
        return code;
    }
    ct_tell_late_markers(recording->merger);
    if (strcmp(recording->path, "-") != 0)
        ct_cli_note("wrote %s%s", recording->path,
                    recording->full ? ", which ends at --max-size" : "");
    return 0;
}

void ct_capture_file_free(struct ct_capture_file *recording)
{
    struct ct_error ignored;

    if (!recording)
        return;
    if (recording->window.open)
        ct_segment_writer_stop(&recording->window, end_of(recording), &ignored);
    ct_merger_free(recording->merger);
    ct_output_file_close(recording->output);
    ct_stream_state_free(&recording->window.scene);
    ct_free(recording->path);
    ct_free(recording);
}
