/* Reads Chrome JSON as an input: loads the whole file when it is opened, and replays it on read. */
#include "cli/progress.h"
#include "input/json/loader.h"
#include "input/json/replay.h"
#include "input/readers.h"

struct json_input {
    struct ct_input input;
    struct ct_json_trace trace;
    struct ct_json_replay *replay; /* NULL until the first read after a rewind */
};

static struct json_input *json_of(struct ct_input *input)
{
    return CT_CONTAINER(input, struct json_input, input);
}

static int json_read(struct ct_input *input, const struct ct_event **events, struct ct_error *error)
{
    struct json_input *self = json_of(input);
    int code =
        self->replay ? 0 : ct_json_replay_new(&self->replay, &self->trace, input->size, error);

    return code ? code : ct_json_replay_read(self->replay, events, error);
}

static int json_rewind(struct ct_input *input, struct ct_error *error)
{
    (void)error;
    ct_json_replay_free(json_of(input)->replay);
    json_of(input)->replay = NULL;
    return 0;
}

static void json_close(struct ct_input *input)
{
    struct json_input *self = json_of(input);

    ct_json_replay_free(self->replay);
    ct_json_trace_free(&self->trace);
    ct_free(self);
}

int ct_json_input_open(struct ct_input **input, struct ct_input_file *file, struct ct_error *error)
{
    static const struct ct_input_calls calls = {json_read, json_rewind, json_close};
    struct json_input *self = ct_alloc(sizeof *self);
    uint64_t replay_work = file->size / 4; /* a replay takes about a quarter as long as loading */

    ct_progress_expect(file->size + replay_work);

    int code = self ? ct_json_trace_load(&self->trace, file, error) : CT_FAIL_MEMORY(error);

    ct_input_file_close(file);
    if (code) {
        if (self)
            json_close(&self->input);
        return code;
    }

    const struct ct_json_trace *trace = &self->trace;

    self->input = (struct ct_input){.calls = &calls, .name = file->name, .size = replay_work};
    self->input.origin = self->input.window.time = ct_json_trace_time(trace, trace->first_time);
    self->input.end = ct_json_trace_time(trace, trace->last_time);
    if (trace->table.process_count)
        self->input.window.process = trace->table.processes[0].info;
    *input = &self->input;
    return 0;
}
