/* Chrome JSON as an input: read and sorted when it is opened, and replayed a little at each read.
 */
#include <inttypes.h>

#include "cli/progress.h"
#include "cli/status.h"
#include "input/event_buffer.h"
#include "input/formats.h"
#include "input/json/replay.h"

struct json_input {
    struct ct_input input;
    struct ct_json_trace trace;
    struct ct_json_replay *replay; /* NULL until the first read */
    struct ct_event_buffer buffer;
    uint64_t reported; /* to the progress line */
    bool ended, warned;
};

static struct json_input *json_of(struct ct_input *input)
{
    return CT_CONTAINER(input, struct json_input, input);
}

static void warn(const struct ct_json_replay *replay, const char *name)
{
    if (replay->stray_ends)
        ct_cli_warn("%s: ends left out, for want of a begin: %" PRIu64, name, replay->stray_ends);
    if (replay->unended)
        ct_cli_warn("%s: spans cut, for want of an end: %" PRIu64, name, replay->unended);
    if (replay->overlapping)
        ct_cli_warn("%s: spans put beside their thread, since they do not nest: %" PRIu64, name,
                    replay->overlapping);
}

static int step(struct json_input *self, struct ct_error *error)
{
    const struct ct_json_record *record;
    int code = ct_json_sorter_next(self->trace.sorter, &record, error);

    if (code || record)
        return code ? code : ct_replay_take(self->replay, record, error);
    ct_replay_end(self->replay);
    if (!self->warned)
        warn(self->replay, self->input.name);
    self->ended = self->warned = true;
    return 0;
}

static void report_progress(struct json_input *self)
{
    uint64_t done = (uint64_t)((ct_u128)self->input.size * self->replay->records_done /
                               CT_MAX(self->trace.record_count, 1));

    ct_progress_advance(done - self->reported);
    self->reported = done;
}

static int json_read(struct ct_input *input, const struct ct_event **events, struct ct_error *error)
{
    struct json_input *self = json_of(input);
    int code = 0;

    if (!self->replay) {
        if (!(self->replay = ct_alloc(sizeof *self->replay)))
            return CT_FAIL_MEMORY(error);
        code = ct_replay_begin(self->replay, &self->trace, &self->buffer.sink, error);
    }

    struct ct_batch *batch = &self->replay->stream.batch;

    while (code == 0 && !self->ended && self->buffer.count == 0 && !batch->failure)
        code = step(self, error);
    report_progress(self);
    return code ? code : ct_event_buffer_take_batch(&self->buffer, batch, events, error);
}

static int json_rewind(struct ct_input *input, struct ct_error *error)
{
    struct json_input *self = json_of(input);

    (void)error;
    if (self->replay) {
        ct_replay_free(self->replay);
        ct_json_sorter_rewind(self->trace.sorter);
    }
    ct_free(self->replay);
    ct_event_buffer_free(&self->buffer);
    self->replay = NULL;
    self->reported = 0;
    self->ended = false;
    return 0;
}

static void json_close(struct ct_input *input)
{
    json_rewind(input, NULL);
    ct_json_trace_free(&json_of(input)->trace);
    ct_free(json_of(input));
}

int ct_json_input_open(struct ct_input **input, struct ct_input_file *file, struct ct_error *error)
{
    static const struct ct_input_calls calls = {json_read, json_rewind, json_close};
    struct json_input *self = ct_alloc(sizeof *self);

    ct_progress_expect(file->size + file->size / 4);

    int code = self ? ct_json_trace_load(&self->trace, file, error) : CT_FAIL_MEMORY(error);

    ct_input_file_close(file);
    if (code) {
        if (self)
            json_close(&self->input);
        return code;
    }

    const struct ct_json_trace *trace = &self->trace;

    ct_event_buffer_init(&self->buffer);
    self->input = (struct ct_input){.calls = &calls, .name = file->name, .size = file->size / 4};
    self->input.origin = self->input.window.time = ct_json_trace_time(trace, trace->first_time);
    self->input.end = ct_json_trace_time(trace, trace->last_time);
    if (trace->table.process_count)
        self->input.window.process = trace->table.processes[0].info;
    *input = &self->input;
    return 0;
}
