#include "merge/files.h"

#include "cli/progress.h"
#include "cli/status.h"
#include "input/spool.h"
#include "merge/flow_id_conflicts.h"
#include "merge/pieces.h"
#include "merge/runs.h"

#define NOTES_MAX 10

/* A run during one reading. */
struct feed {
    struct ct_input sieve; /* lets only tracks and flow markers through */
    struct ct_input *whole;
    struct ct_input *joined; /* the same, if the run has several pieces */
    struct ct_spool kept;
};

struct merged {
    struct ct_input input;
    struct ct_runs runs;
    struct feed *feeds;
    struct ct_merger *merger;
    struct ct_flow_id_conflicts referee;
    bool hasty; /* the referee has not seen the flows beforehand */
    struct ct_spool spool;
};

static int sieve_read(struct ct_input *input, const struct ct_event **events,
                      struct ct_error *error)
{
    struct feed *feed = CT_CONTAINER(input, struct feed, sieve);
    int count;

    while (feed->kept.count == 0 && (count = ct_input_read(feed->whole, events, error))) {
        int code = CT_MIN(count, 0);

        for (const struct ct_event *event = *events; code == 0 && count-- > 0; event++)
            if (event->kind == CT_TRACK || event->kind == CT_TRACK_END ||
                event->kind == CT_FLOW_BEGIN || event->kind == CT_FLOW_END)
                code = ct_sink_write(&feed->kept.sink, event, 1, error);
        if (code)
            return code;
    }
    input->end = feed->whole->end;
    return ct_spool_take(&feed->kept, events);
}

static int begin_reading(struct merged *self, bool markers_only, struct ct_error *error)
{
    static const struct ct_input_calls sieve_calls = {.read = sieve_read};
    int code = 0;

    if (!(self->merger = ct_merger_new(&self->spool.sink, &self->runs.window)))
        return CT_FAIL_MEMORY(error);
    for (size_t i = 0; i < self->runs.count && code == 0; i++) {
        const struct ct_run *run = &self->runs.items[i];
        struct feed *feed = &self->feeds[i];

        if (run->count > 1 && !(feed->joined = ct_pieces_join(run->pieces, run->count)))
            return CT_FAIL_MEMORY(error);
        feed->whole = feed->joined ? feed->joined : run->pieces[0];
        feed->sieve = *feed->whole;
        feed->sieve.calls = &sieve_calls;
        ct_spool_init(&feed->kept);
        code = ct_merger_add_stored(self->merger, markers_only ? &feed->sieve : feed->whole,
                                    run->shift, error);
    }
    return code;
}

static void end_reading(struct merged *self)
{
    ct_merger_free(self->merger);
    self->merger = NULL;
    for (size_t i = 0; self->feeds && i < self->runs.count; i++) {
        ct_input_close(self->feeds[i].joined);
        self->feeds[i].joined = NULL;
        ct_spool_free(&self->feeds[i].kept);
    }
}

static int next_events(struct merged *self, const struct ct_event **events, struct ct_error *error)
{
    int code = 1;

    while (self->spool.count == 0 && code > 0)
        code = ct_merger_step(self->merger, error);
    self->input.end = ct_merger_end(self->merger);
    return code < 0 ? code : ct_spool_take(&self->spool, events);
}

static int rewind_files(struct merged *self, struct ct_error *error)
{
    int code = 0;

    end_reading(self);
    ct_spool_free(&self->spool);
    for (size_t i = 0; i < self->runs.file_count && code == 0; i++)
        code = ct_input_rewind(self->runs.files[i].input, error);
    return code;
}

static int watch_flows(struct merged *self, struct ct_error *error)
{
    const struct ct_event *events;
    int code = rewind_files(self, error);

    ct_flow_id_conflicts_free(&self->referee);
    ct_flow_id_conflicts_init(&self->referee);
    for (size_t i = 0; i < self->runs.file_count; i++)
        ct_progress_expect(self->runs.files[i].input->size);
    if (code == 0)
        code = begin_reading(self, true, error);
    while (code == 0 && (code = next_events(self, &events, error)) > 0)
        code = ct_flow_id_conflicts_watch(&self->referee, events, (size_t)code)
                   ? 0
                   : CT_FAIL_MEMORY(error);
    ct_flow_id_conflicts_stop_watching(&self->referee);
    if (code == 0 && self->referee.contested.count)
        ct_cli_note("flows given a new id, since another process also ends theirs: %zu",
                    self->referee.contested.count);
    return code ? code : rewind_files(self, error);
}

static int merged_rewind(struct ct_input *input, struct ct_error *error)
{
    struct merged *self = CT_CONTAINER(input, struct merged, input);

    self->hasty = false;
    return self->runs.count > 1 ? watch_flows(self, error) : rewind_files(self, error);
}

/* A second reading meets the same processes again. */
static void tell_new_pid(const struct ct_process *process, int32_t new_pid)
{
    static int32_t told[NOTES_MAX];
    size_t place = 0;

    while (place < NOTES_MAX && told[place] && told[place] != new_pid)
        place++;
    if (place == NOTES_MAX || told[place])
        return;
    told[place] = new_pid;
    ct_cli_note("process id %d is taken, so %s%s%s is shown as %d%s", process->pid,
                *process->name ? process->name : "another process", *process->host ? " on " : "",
                process->host, new_pid,
                place + 1 == NOTES_MAX ? "; no more of these are listed" : "");
}

static int merged_read(struct ct_input *input, const struct ct_event **events,
                       struct ct_error *error)
{
    struct merged *self = CT_CONTAINER(input, struct merged, input);
    int count = 0;

    if (!self->merger && (count = begin_reading(self, false, error)) == 0)
        ct_merger_on_new_pid(self->merger, tell_new_pid);
    if (count || (count = next_events(self, events, error)) <= 0)
        return count;
    if (!(self->hasty
              ? ct_flow_id_conflicts_watch(&self->referee, *events, (size_t)count)
              : ct_flow_id_conflicts_settle(&self->referee, self->spool.events, (size_t)count)))
        return CT_FAIL_MEMORY(error);
    if (self->hasty && self->referee.contested.count)
        return CT_FAIL(error, CT_ECONTESTED, "two processes end the same flow");
    return count;
}

static void merged_close(struct ct_input *input)
{
    struct merged *self = CT_CONTAINER(input, struct merged, input);

    end_reading(self);
    ct_free(self->feeds);
    ct_runs_free(&self->runs);
    ct_flow_id_conflicts_free(&self->referee);
    ct_spool_free(&self->spool);
    ct_free(self);
}

int ct_merge_files_single_pass(struct ct_input **input, const struct ct_arguments *paths,
                               const struct ct_arguments *offsets, struct ct_error *error)
{
    static const struct ct_input_calls calls = {merged_read, merged_rewind, merged_close};
    struct merged *self = ct_alloc(sizeof *self);

    if (!self)
        return CT_FAIL_MEMORY(error);
    ct_flow_id_conflicts_init(&self->referee);
    ct_spool_init(&self->spool);

    int code = ct_runs_open(&self->runs, paths, offsets, error);

    if (code == 0 && !(self->feeds = ct_alloc(self->runs.count * sizeof *self->feeds)))
        code = CT_FAIL_MEMORY(error);
    if (code) {
        merged_close(&self->input);
        return code;
    }
    self->hasty = self->runs.count > 1;
    self->input.calls = &calls;
    self->input.name = paths->count > 1 ? "the merged trace" : self->runs.files->input->name;
    self->input.window = self->runs.window;
    self->input.origin = self->runs.window.time;
    *input = &self->input;
    return 0;
}

int ct_merge_files(struct ct_input **input, const struct ct_arguments *paths,
                   const struct ct_arguments *offsets, const struct ct_interval *interval,
                   struct ct_error *error)
{
    struct ct_input *opened = NULL;
    int code = ct_merge_files_single_pass(&opened, paths, offsets, error);

    if (code == 0 && (code = ct_input_rewind(opened, error)) == 0 && interval)
        code = ct_input_clip(&opened, interval, error);
    if (code == 0)
        *input = opened;
    else
        ct_input_close(opened);
    return code;
}
