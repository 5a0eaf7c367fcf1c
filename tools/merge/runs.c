#include "merge/runs.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/alloc.h"
#include "cli/progress.h"
#include "cli/status.h"
#include "input/input.h"
#include "merge/piece_extent.h"

/* All inputs are open at once, and there may be hundreds. */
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
        code = ct_input_open_rewindable(&file->input, file->path, error);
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
    return strverscmp(one->name, other->name);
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

static int append(struct ct_run *run, const struct ct_merge_file *file, struct ct_error *error)
{
    if (!CT_RESERVE(run->pieces, run->capacity, run->count + 1))
        return CT_FAIL_MEMORY(error);
    run->pieces[run->count++] = file->input;
    run->shift = file->shift;
    return 0;
}

/*
 * Adds each file of one process to the first run that it follows. One that overlaps them all begins
 * a new run, so that no event is lost.
 */
static int split_into_runs(struct ct_runs *runs, const struct ct_merge_file *files, size_t count,
                           struct ct_error *error)
{
    struct ct_run *new_runs = runs->items + runs->count;
    struct ct_piece_extent *last_extents = ct_alloc(count * sizeof *last_extents);
    size_t used = 0;
    int code = last_extents ? 0 : CT_FAIL_MEMORY(error);

    for (size_t i = 0; i < count && code == 0; i++) {
        struct ct_piece_extent extent = {0};
        size_t index = 0;

        if (count > 1)
            code = ct_piece_extent_measure(&extent, files[i].input, error);
        while (index < used && !ct_piece_extent_follows(&extent, &last_extents[index]))
            index++;
        if (code == 0 && index == 1 && used == 1)
            ct_cli_warn("%s and %s overlap and are of one process, which is shown once for each",
                        new_runs->pieces[new_runs->count - 1]->name, files[i].input->name);
        used += index == used;
        ct_hash_table_free(&last_extents[index].threads);
        last_extents[index] = extent;
        code = code ? code : append(&new_runs[index], &files[i], error);
    }
    runs->count += used;
    while (used)
        ct_hash_table_free(&last_extents[--used].threads);
    ct_free(last_extents);
    return code;
}

int ct_runs_open(struct ct_runs *runs, const struct ct_arguments *paths,
                 const struct ct_arguments *offsets, struct ct_error *error)
{
    runs->files = ct_alloc(paths->count * sizeof *runs->files);
    runs->items = ct_alloc(paths->count * sizeof *runs->items);

    int code = runs->files && runs->items ? ct_clocks_check(offsets, error) : CT_FAIL_MEMORY(error);

    if (code || (code = open_files(runs, paths, error)) ||
        (code = ct_clocks_align(runs->files, runs->file_count, offsets, &runs->window, error)))
        return code;
    /* A file whose process has others is read once more, to measure its extent. */
    for (size_t done = 0, count; done < runs->file_count; done += count) {
        count = group_same_process(runs->files + done, runs->file_count - done);
        for (size_t i = done; count > 1 && i < done + count; i++)
            ct_progress_expect(runs->files[i].input->size);
    }
    for (size_t done = 0, count; done < runs->file_count && code == 0; done += count) {
        count = group_same_process(runs->files + done, runs->file_count - done);
        code = split_into_runs(runs, runs->files + done, count, error);
    }
    return code;
}

void ct_runs_free(struct ct_runs *runs)
{
    for (size_t i = 0; i < runs->count; i++)
        ct_free(runs->items[i].pieces);
    for (size_t i = 0; i < runs->file_count; i++)
        ct_input_close(runs->files[i].input);
    ct_free(runs->items);
    ct_free(runs->files);
}
