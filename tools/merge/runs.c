#include "merge/runs.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/alloc.h"
#include "base/time.h"
#include "cli/progress.h"
#include "cli/status.h"
#include "cli/xalloc.h"
#include "input/input.h"
#include "stream/kinds.h"

/* How far a piece may end after the next starts: some threads are ahead when a file is rotated. */
#define OVERLAP_MAX CT_SECOND

struct activity {
    uint64_t first, last;
};

struct measurement {
    struct ct_hash_table threads; /* of struct activity */
    uint64_t (*keys)[2];          /* by track: its thread's two keys in `threads` */
    size_t track_count;
    uint32_t track;            /* of the last event that counted */
    struct activity *activity; /* of that track's thread, or NULL */
};

/* One piece of every run is open at once, and there may be hundreds of runs. */
static void allow_many_files(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static int open_files(struct ct_runs *runs, const struct ct_arguments *paths,
                      struct ct_error *error)
{
    size_t from_stdin = 0;
    int code = 0;

    for (size_t i = 0; i < paths->count; i++)
        from_stdin += strcmp(paths->items[i], "-") == 0;
    if (from_stdin > 1)
        return CT_FAIL_USAGE(error, "standard input can be read only once");
    allow_many_files();
    while (runs->file_count < paths->count && code == 0) {
        struct ct_merge_file *file = &runs->files[runs->file_count++];

        file->path = paths->items[runs->file_count - 1];
        code = ct_input_open(&file->input, file->path, true, NULL, error);
    }
    return code;
}

static bool are_of_one_process(const struct ct_merge_file *a, const struct ct_merge_file *b)
{
    return a->input->window.process.key == b->input->window.process.key &&
           a->shift.alignment == b->shift.alignment && a->shift.correction == b->shift.correction;
}

static int by_start(const void *a, const void *b)
{
    const struct ct_input *one = ((const struct ct_merge_file *)a)->input;
    const struct ct_input *other = ((const struct ct_merge_file *)b)->input;

    if (one->window.time != other->window.time)
        return one->window.time < other->window.time ? -1 : 1;
    /* One long pass of the drain may fill several pieces, which then start together. */
    if (one->first_piece != other->first_piece)
        return one->first_piece < other->first_piece ? -1 : 1;
    if (strlen(one->name) != strlen(other->name)) /* t.json comes before t.1.json */
        return strlen(one->name) < strlen(other->name) ? -1 : 1;
    return strcmp(one->name, other->name);
}

/* Moves all files of the first one's process to the front, in time order. Returns their count. */
static size_t group_same_process(struct ct_merge_file *files, size_t count)
{
    size_t gathered = 1;

    for (size_t i = 1; i < count; i++) {
        if (are_of_one_process(files, &files[i])) {
            struct ct_merge_file found = files[i];

            memmove(files + gathered + 1, files + gathered, (i - gathered) * sizeof *files);
            files[gathered++] = found;
        }
    }
    qsort(files, gathered, sizeof *files, by_start);
    return gathered;
}

/* Cut begins and ends are made by the rotation, so they do not count. */
static void measure_event(struct measurement *self, const struct ct_event *event)
{
    if (event->kind == CT_TRACK) {
        const struct ct_track *info = event->value.payload;

        CT_XRESERVE(self->keys, self->track_count, event->track + 1);
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the count above is never 0 */
        self->keys[event->track][0] = info->process.key ^ (uint64_t)info->tid;
        self->keys[event->track][1] = (uint64_t)info->tid;
        self->activity = NULL;
    }
    if (ct_event_is(event, CT_STRUCTURAL) || !ct_event_is(event, CT_TIMED) ||
        (event->flags & CT_CUT))
        return;
    if (!self->activity || event->track != self->track) {
        const uint64_t *keys = self->keys[self->track = event->track];

        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a track is declared before use */
        if (!(self->activity = ct_hash_table_find(&self->threads, keys[0], keys[1]))) {
            self->activity = ct_allocated(
                ct_hash_table_add(&self->threads, keys[0], keys[1], sizeof *self->activity));
            self->activity->first = event->time;
        }
    }
    self->activity->last = event->time;
}

/* Reads the piece, and rewinds it. */
static int measure(struct ct_piece_extent *extent, struct ct_input *piece, struct ct_error *error)
{
    struct measurement self = {0};
    const struct ct_event *events;
    int count;

    while ((count = ct_input_read(piece, &events, error)) > 0)
        for (int i = 0; i < count; i++)
            measure_event(&self, &events[i]);
    ct_free(self.keys);
    *extent = (struct ct_piece_extent){piece->window.time, piece->end, self.threads};
    return count ? count : ct_input_rewind(piece, error);
}

/* False if the two share events, as copies do, and flight recorder snapshots may. */
static bool follows(const struct ct_piece_extent *later, const struct ct_piece_extent *earlier)
{
    if (later->start + OVERLAP_MAX < earlier->end)
        return false;
    for (const struct activity *each = ct_hash_table_oldest(&later->threads); each;
         each = ct_hash_table_newer(&later->threads, each)) {
        const struct activity *before = ct_hash_table_find(
            &earlier->threads, ct_hash_table_id(each), ct_hash_table_scope(each));

        if (before && (each->first < before->last ||
                       (each->first == before->first && each->last == before->last)))
            return false;
    }
    return true;
}

static void warn_of_missing_piece(const struct ct_input *earlier, const struct ct_input *later)
{
    struct ct_gap gap;

    if (ct_gap_between_pieces(ct_input_stop_edge(earlier), ct_input_start_edge(later), &gap) &&
        gap.cause == CT_GAP_MISSING_FILE)
        ct_cli_warn("%s does not follow on from %s: %.6f s of their run are in no input",
                    later->name, earlier->name, (double)gap.duration / CT_SECOND);
}

/*
 * Adds each file of one process to the first run that it follows. One that overlaps them all begins
 * a new run, so that no event is lost.
 */
static int split_into_runs(struct ct_runs *runs, const struct ct_merge_file *files, size_t count,
                           struct ct_error *error)
{
    struct ct_run *first = runs->items + runs->count;
    int code = 0;

    for (size_t i = 0; count > 1 && i < count; i++)
        ct_progress_expect(files[i].input->size);
    for (size_t i = 0; i < count && code == 0; i++) {
        struct ct_piece_extent extent = {0};
        struct ct_run *run = first;

        if (count > 1)
            code = measure(&extent, files[i].input, error);
        while (run->count && !follows(&extent, &run->last))
            run++;
        if (code == 0 && run == first + 1 && !run->count)
            ct_cli_warn("%s and %s overlap and are of one process, which is shown once for each",
                        first->pieces[first->count - 1]->name, files[i].input->name);
        if (code == 0 && run->count)
            warn_of_missing_piece(run->pieces[run->count - 1], files[i].input);
        runs->count += !run->count;
        ct_hash_table_free(&run->last.threads);
        run->last = extent;
        run->shift = files[i].shift;
        CT_XRESERVE(run->pieces, run->capacity, run->count + 1);
        run->pieces[run->count++] = files[i].input;
    }
    return code;
}

int ct_runs_open(struct ct_runs *runs, const struct ct_arguments *paths,
                 const struct ct_arguments *offsets, struct ct_error *error)
{
    runs->files = ct_xalloc(paths->count * sizeof *runs->files);
    runs->items = ct_xalloc(paths->count * sizeof *runs->items);

    int code = ct_clocks_check(offsets, error);

    if (code || (code = open_files(runs, paths, error)) ||
        (code = ct_clocks_align(runs->files, runs->file_count, offsets, &runs->window, error)))
        return code;
    for (size_t done = 0, count; done < runs->file_count && code == 0; done += count) {
        count = group_same_process(runs->files + done, runs->file_count - done);
        code = split_into_runs(runs, runs->files + done, count, error);
    }
    return code;
}

void ct_runs_free(struct ct_runs *runs)
{
    for (size_t i = 0; i < runs->count; i++) {
        ct_free(runs->items[i].pieces);
        ct_hash_table_free(&runs->items[i].last.threads);
    }
    for (size_t i = 0; i < runs->file_count; i++)
        ct_input_close(runs->files[i].input);
    ct_free(runs->items);
    ct_free(runs->files);
}
