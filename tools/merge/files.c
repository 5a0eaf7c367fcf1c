#include "merge/files.h"

#include "cli/status.h"
#include "cli/xalloc.h"
#include "input/event_buffer.h"
#include "merge/piece_joiner.h"
#include "merge/runs.h"

#define NOTES_MAX 10

struct merged_input {
    struct ct_input input;
    struct ct_runs runs;
    struct ct_merger *merger; /* NULL between passes */
    struct ct_event_buffer buffer;
};

/* Each pid gets one note, though a second pass meets the same processes again. */
static void report_new_pid(const struct ct_process *process, int32_t new_pid)
{
    static int32_t reported[NOTES_MAX];
    size_t index = 0;

    while (index < NOTES_MAX && reported[index] && reported[index] != new_pid)
        index++;
    if (index == NOTES_MAX || reported[index])
        return;
    reported[index] = new_pid;
    ct_cli_note("process id %d is taken, so %s%s%s is shown as %d%s", process->pid,
                *process->name ? process->name : "another process", *process->host ? " on " : "",
                process->host, new_pid,
                index + 1 == NOTES_MAX ? "; no more of these are listed" : "");
}

static void begin_pass(struct merged_input *self)
{
    self->merger = ct_allocated(
        ct_merger_new(ct_event_buffer_sink(&self->buffer), &self->runs.window, report_new_pid));
    for (struct ct_run *run = self->runs.items; run < self->runs.items + self->runs.count; run++) {
        run->joined = run->count > 1 ? ct_pieces_join(run->pieces, run->count) : NULL;
        CT_REQUIRE_MEMORY(ct_merger_add_stored(
            self->merger, run->joined ? run->joined : run->pieces[0], run->shift));
    }
}

static void end_pass(struct merged_input *self)
{
    ct_merger_free(self->merger);
    self->merger = NULL;
    ct_event_buffer_free(&self->buffer);
    for (size_t i = 0; i < self->runs.count; i++) {
        ct_input_close(self->runs.items[i].joined);
        self->runs.items[i].joined = NULL;
    }
}

static int merged_read(struct ct_input *input, const struct ct_event **events,
                       struct ct_error *error)
{
    struct merged_input *self = CT_CONTAINER(input, struct merged_input, input);
    int code = 1;

    if (!self->merger)
        begin_pass(self);
    while (self->buffer.count == 0 && code > 0)
        code = ct_merger_step(self->merger, error);
    self->input.end = ct_merger_totals(self->merger).end;
    return code < 0 ? code : ct_event_buffer_take(&self->buffer, events);
}

static int merged_rewind(struct ct_input *input, struct ct_error *error)
{
    struct merged_input *self = CT_CONTAINER(input, struct merged_input, input);
    int code = 0;

    end_pass(self);
    for (size_t i = 0; i < self->runs.file_count && code == 0; i++)
        code = ct_input_rewind(self->runs.files[i].input, error);
    return code;
}

static void merged_close(struct ct_input *input)
{
    struct merged_input *self = CT_CONTAINER(input, struct merged_input, input);

    end_pass(self);
    ct_runs_free(&self->runs);
    ct_free(self);
}

int ct_merge_files(struct ct_input **input, const struct ct_arguments *paths,
                   const struct ct_arguments *offsets, const struct ct_interval *interval,
                   struct ct_error *error)
{
    static const struct ct_input_calls calls = {merged_read, merged_rewind, merged_close};
    struct merged_input *self = ct_xalloc(sizeof *self);
    struct ct_input *opened = &self->input;
    int code = ct_runs_open(&self->runs, paths, offsets, error);

    opened->calls = &calls;
    if (code == 0) {
        opened->name = paths->count > 1 ? "the merged trace" : self->runs.files->input->name;
        opened->window = self->runs.window;
        opened->origin = self->runs.window.time;
        code = ct_input_clip(&opened, interval, error);
    }
    if (code == 0)
        *input = opened;
    else
        ct_input_close(opened);
    return code;
}
