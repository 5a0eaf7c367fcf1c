#include "input/json/sorter.h"

#include <fcntl.h>
#include <unistd.h>

#include "cli/xalloc.h"
#include "input/temp_file.h"

#define IO_SIZE (60 * CT_KIB)

size_t ct_json_sorter_memory = 64 * CT_MIB;

static size_t finished_memory; /* held by all finished sorters together */

/* All sorters share one temporary file, since a merge may have more inputs than can be open. */
static struct {
    FILE *file; /* open while any sorter has a run */
    uint64_t size;
    size_t run_count;
} runs_file;

struct ct_sort_key {
    int64_t time;
    uint64_t extent;
    uint32_t depth;
    uint32_t offset; /* of the record in `data`, which is also its place in the file's order */
};

/* Sorted records in the temporary file. */
struct ct_sorted_run {
    uint64_t start, end;
    uint64_t next; /* the first byte that is not in `buffer` yet */
    struct ct_buffer buffer;
    size_t used; /* where in `buffer` its next record starts */
};

CT_INLINE bool precedes(const struct ct_sort_key *a, const struct ct_sort_key *b)
{
    if (a->time != b->time)
        return a->time < b->time;
    if (a->extent != b->extent)
        return a->extent > b->extent;
    return a->depth != b->depth ? a->depth < b->depth : a->offset < b->offset;
}

/* Most files are nearly in order, so this merge sort moves keys only where its halves overlap. */
static void sort(struct ct_sort_key *keys, size_t count, struct ct_sort_key *spare)
{
    if (count < 2)
        return;

    struct ct_sort_key *right = keys + count / 2;
    struct ct_sort_key *out = right;

    sort(keys, count / 2, spare);
    sort(right, count - count / 2, spare);
    while (out > keys && precedes(right, out - 1))
        out--;

    const struct ct_sort_key *left_end = spare + (right - out);

    memcpy(spare, out, (size_t)(right - out) * sizeof *out);
    for (const struct ct_sort_key *left = spare; left < left_end;)
        *out++ = right < keys + count && precedes(right, left) ? *right++ : *left++;
}

static void sort_data(struct ct_json_sorter *sorter)
{
    struct ct_sort_key *spare = ct_xalloc(sorter->count / 2 * sizeof *spare);

    sort(sorter->keys, sorter->count, spare);
    ct_free(spare);
}

static const struct ct_json_record *record_at(const struct ct_buffer *buffer, size_t offset)
{
    return (const void *)(buffer->data + offset);
}

/* Sorts the records in memory, and moves them to the temporary file as a new run. */
static void spill(struct ct_json_sorter *sorter)
{
    uint64_t start = runs_file.size;

    if (!runs_file.file && !(runs_file.file = ct_temp_file_open())) {
        sorter->failure = ct_temp_file_fail("create", &sorter->error);
        return;
    }
    sort_data(sorter);
    for (size_t i = 0; i < sorter->count && !ferror_unlocked(runs_file.file); i++) {
        const struct ct_json_record *record = record_at(&sorter->data, sorter->keys[i].offset);

        runs_file.size += fwrite_unlocked(record, 1, record->size, runs_file.file);
    }
    if (ferror(runs_file.file) || fflush(runs_file.file) != 0)
        sorter->failure = ct_temp_file_fail("write", &sorter->error);
    CT_XRESERVE(sorter->runs, sorter->run_capacity, sorter->run_count + 1);
    sorter->runs[sorter->run_count++] =
        (struct ct_sorted_run){start, runs_file.size, .next = start};
    runs_file.run_count++;
    sorter->data.length = sorter->count = 0;
}

static size_t memory_used(const struct ct_json_sorter *sorter)
{
    return sorter->data.length + sorter->count * sizeof *sorter->keys;
}

void ct_json_sorter_add(struct ct_json_sorter *sorter, const struct ct_json_record *record)
{
    if (memory_used(sorter) >= ct_json_sorter_memory && !sorter->failure)
        spill(sorter);
    if (sorter->failure)
        return;
    CT_XRESERVE(sorter->keys, sorter->capacity, sorter->count + 1);
    sorter->keys[sorter->count++] = (struct ct_sort_key){
        record->time, record->extent, record->depth, (uint32_t)sorter->data.length};
    CT_REQUIRE_MEMORY(ct_buffer_add(&sorter->data, record, record->size));
}

void ct_json_sorter_finish(struct ct_json_sorter *sorter)
{
    if (sorter->run_count == 0 && finished_memory + memory_used(sorter) <= ct_json_sorter_memory) {
        sorter->held = memory_used(sorter);
        finished_memory += sorter->held;
        sort_data(sorter);
    } else if (!sorter->failure) {
        spill(sorter);
        ct_buffer_free(&sorter->data);
        ct_free(sorter->keys);
        sorter->keys = NULL;
    }
}

static const struct ct_json_record *next_in_run(const struct ct_sorted_run *run)
{
    return record_at(&run->buffer, run->used);
}

/* Makes the run's buffer hold its next `size` bytes, which must exist. False on failure. */
static bool load(struct ct_json_sorter *sorter, struct ct_sorted_run *run, size_t size)
{
    struct ct_buffer *buffer = &run->buffer;
    size_t left = buffer->length - run->used;

    if (left >= size)
        return true;

    size_t wanted = CT_MIN(CT_MAX(size, IO_SIZE) - left, run->end - run->next);

    if (left)
        memmove(buffer->data, buffer->data + run->used, left);
    buffer->length = left;
    run->used = 0;
    char *room = ct_allocated(ct_buffer_room(buffer, wanted));
    errno = EIO; /* for a short read */
    if (pread(fileno(runs_file.file), room, wanted, (off_t)run->next) != (ssize_t)wanted)
        sorter->failure = ct_temp_file_fail("read", &sorter->error);
    buffer->length += wanted;
    run->next += wanted;
    return !sorter->failure;
}

/* Loads the run's next record, if it has one, and adds the run to `by_time`. */
static void queue_run(struct ct_json_sorter *sorter, uint32_t number)
{
    struct ct_sorted_run *run = &sorter->runs[number];

    if ((run->used == run->buffer.length && run->next == run->end) ||
        !load(sorter, run, sizeof(struct ct_json_record)) ||
        !load(sorter, run, next_in_run(run)->size))
        return;

    /* With the sign bit flipped, signed times are in order as unsigned ones. */
    struct ct_min_heap_entry entry = {(uint64_t)next_in_run(run)->time ^ UINT64_C(1) << 63, number};

    CT_REQUIRE_MEMORY(ct_min_heap_push(&sorter->by_time, entry));
}

static const struct ct_json_record *merge_runs(struct ct_json_sorter *sorter)
{
    struct ct_min_heap *by_time = &sorter->by_time;
    struct ct_min_heap *by_extent = &sorter->by_extent;
    if (sorter->given++ == 0) {
        for (uint32_t number = 0; number < sorter->run_count; number++)
            queue_run(sorter, number);
    } else if (by_extent->count) {
        uint32_t last = (uint32_t)by_extent->entries[0].tie;

        sorter->runs[last].used += next_in_run(&sorter->runs[last])->size;
        ct_min_heap_pop(by_extent);
        queue_run(sorter, last);
    }
    while (by_time->count &&
           (by_extent->count == 0 || by_time->entries[0].time == sorter->earliest)) {
        struct ct_min_heap_entry first = by_time->entries[0];
        const struct ct_json_record *next = next_in_run(&sorter->runs[first.tie]);
        struct ct_min_heap_entry entry = {~next->extent, (uint64_t)next->depth << 32 | first.tie};

        sorter->earliest = first.time;
        ct_min_heap_pop(by_time);
        CT_REQUIRE_MEMORY(ct_min_heap_push(by_extent, entry));
    }
    return by_extent->count && !sorter->failure
               ? next_in_run(&sorter->runs[(uint32_t)by_extent->entries[0].tie])
               : NULL;
}

const struct ct_json_record *ct_json_sorter_next(struct ct_json_sorter *sorter)
{
    if (sorter->run_count || sorter->failure)
        return sorter->failure ? NULL : merge_runs(sorter);
    return sorter->given < sorter->count
               ? record_at(&sorter->data, sorter->keys[sorter->given++].offset)
               : NULL;
}

int ct_json_sorter_check(const struct ct_json_sorter *sorter, struct ct_error *error)
{
    if (sorter->failure)
        *error = sorter->error;
    return sorter->failure;
}

void ct_json_sorter_rewind(struct ct_json_sorter *sorter)
{
    sorter->given = 0;
    for (size_t i = 0; i < sorter->run_count; i++) {
        ct_buffer_free(&sorter->runs[i].buffer);
        sorter->runs[i].used = 0;
        sorter->runs[i].next = sorter->runs[i].start;
    }
    ct_min_heap_free(&sorter->by_time);
    ct_min_heap_free(&sorter->by_extent);
}

static void release_runs(const struct ct_json_sorter *sorter)
{
    for (size_t i = 0; i < sorter->run_count; i++)
        fallocate(fileno(runs_file.file), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                  (off_t)sorter->runs[i].start,
                  (off_t)(sorter->runs[i].end - sorter->runs[i].start));
    runs_file.run_count -= sorter->run_count;
    if (runs_file.file && runs_file.run_count == 0) {
        fclose(runs_file.file);
        runs_file.file = NULL;
        runs_file.size = 0;
    }
}

void ct_json_sorter_free(struct ct_json_sorter *sorter)
{
    ct_json_sorter_rewind(sorter);
    finished_memory -= sorter->held;
    release_runs(sorter);
    ct_buffer_free(&sorter->data);
    ct_free(sorter->keys);
    ct_free(sorter->runs);
}
