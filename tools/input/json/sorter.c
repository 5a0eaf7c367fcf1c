#include "input/json/sorter.h"

#include <unistd.h>

#include "input/temp_file.h"

#define IO_SIZE (60 * CT_KIB)

size_t ct_json_sorter_memory = 64 * CT_MIB;

static size_t finished_memory;

struct key {
    int64_t time;
    uint64_t extent;
    uint32_t depth;
    uint32_t offset; /* in the data; or, while runs are merged, the run's number */
};

struct run {
    uint64_t start, end; /* in the file */
    uint64_t next;
    struct ct_buffer buffer;
    size_t used;
};

struct ct_json_sorter {
    struct ct_buffer data;
    struct key *keys; /* of the data; or a heap, with one for each run that has records left */
    size_t count;
    size_t capacity;
    size_t held;
    size_t given;
    int fd;
    uint64_t file_size;
    struct run *runs;
    size_t run_count;
    size_t run_capacity;
};

static struct key key_of(const struct ct_json_record *record, size_t offset)
{
    return (struct key){record->time, record->extent, record->depth, (uint32_t)offset};
}

CT_INLINE bool precedes(const struct key *a, const struct key *b)
{
    if (a->time != b->time)
        return a->time < b->time;
    if (a->extent != b->extent)
        return a->extent > b->extent;
    return a->depth != b->depth ? a->depth < b->depth : a->offset < b->offset;
}

/* A merge sort that moves only what overlaps, since most files are nearly in order. */
static void sort(struct key *keys, size_t count, struct key *spare)
{
    if (count < 2)
        return;

    struct key *right = keys + count / 2;
    struct key *out = right;

    sort(keys, count / 2, spare);
    sort(right, count - count / 2, spare);
    while (out > keys && precedes(right, out - 1))
        out--;

    const struct key *left_end = spare + (right - out);

    memcpy(spare, out, (size_t)(right - out) * sizeof *out);
    for (const struct key *left = spare; left < left_end;)
        *out++ = right < keys + count && precedes(right, left) ? *right++ : *left++;
}

static int sort_data(struct ct_json_sorter *sorter, struct ct_error *error)
{
    struct key *spare = ct_alloc(sorter->count / 2 * sizeof *spare);

    if (!spare)
        return CT_FAIL_MEMORY(error);
    sort(sorter->keys, sorter->count, spare);
    ct_free(spare);
    return 0;
}

static const struct ct_json_record *record_at(const struct ct_buffer *buffer, size_t offset)
{
    return (const void *)(buffer->data + offset);
}

static int write_run(struct ct_json_sorter *sorter, struct ct_error *error)
{
    struct ct_buffer out = {0};
    int code = 0;

    for (size_t i = 0; i < sorter->count && code == 0; i++) {
        const struct ct_json_record *record = record_at(&sorter->data, sorter->keys[i].offset);

        if (!ct_buffer_add(&out, record, record->size)) {
            code = CT_FAIL_MEMORY(error);
        } else if (out.length >= IO_SIZE || i + 1 == sorter->count) {
            code = ct_temp_file_write(sorter->fd, out.data, out.length, error);
            out.length = 0;
        }
    }
    ct_buffer_free(&out);
    return code;
}

static int spill(struct ct_json_sorter *sorter, struct ct_error *error)
{
    if (sorter->fd < 0 && (sorter->fd = ct_temp_file_open(error)) < 0)
        return sorter->fd;
    if (!CT_RESERVE(sorter->runs, sorter->run_capacity, sorter->run_count + 1))
        return CT_FAIL_MEMORY(error);

    int code = sort_data(sorter, error);

    if (code || (code = write_run(sorter, error)))
        return code;
    sorter->runs[sorter->run_count++] =
        (struct run){.start = sorter->file_size, .end = sorter->file_size + sorter->data.length};
    sorter->file_size += sorter->data.length;
    sorter->data.length = 0;
    sorter->count = 0;
    return 0;
}

static size_t memory_used(const struct ct_json_sorter *sorter)
{
    return sorter->data.length + sorter->count * sizeof *sorter->keys;
}

int ct_json_sorter_add(struct ct_json_sorter *sorter, const struct ct_json_record *record,
                       struct ct_error *error)
{
    int code = memory_used(sorter) >= ct_json_sorter_memory ? spill(sorter, error) : 0;
    size_t offset = sorter->data.length;

    if (code)
        return code;
    if (!CT_RESERVE(sorter->keys, sorter->capacity, sorter->count + 1) ||
        !ct_buffer_add(&sorter->data, record, record->size))
        return CT_FAIL_MEMORY(error);
    sorter->keys[sorter->count++] = key_of(record, offset);
    return 0;
}

int ct_json_sorter_finish(struct ct_json_sorter *sorter, struct ct_error *error)
{
    if (sorter->run_count == 0 && finished_memory + memory_used(sorter) <= ct_json_sorter_memory) {
        sorter->held = memory_used(sorter);
        finished_memory += sorter->held;
        return sort_data(sorter, error);
    }

    int code = spill(sorter, error);

    ct_buffer_free(&sorter->data);
    ct_free(sorter->keys);
    sorter->keys = ct_alloc(sorter->run_count * sizeof *sorter->keys);
    return code || sorter->keys ? code : CT_FAIL_MEMORY(error);
}

/* Makes the buffer hold the run's next `size` bytes, which the file has. */
static int load(const struct ct_json_sorter *sorter, struct run *run, size_t size,
                struct ct_error *error)
{
    struct ct_buffer *buffer = &run->buffer;
    size_t left = buffer->length - run->used;

    if (left >= size)
        return 0;

    size_t wanted = CT_MIN(CT_MAX(size, IO_SIZE) - left, run->end - run->next);

    if (left)
        memmove(buffer->data, buffer->data + run->used, left);
    buffer->length = left;
    run->used = 0;
    if (!ct_buffer_room(buffer, wanted))
        return CT_FAIL_MEMORY(error);
    buffer->length += wanted;
    run->next += wanted;
    return ct_temp_file_read(sorter->fd, buffer->data + left, wanted, run->next - wanted, error);
}

/* Puts the next record of a run into the heap's slot `at`, or gives that slot up. */
static int refill(struct ct_json_sorter *sorter, size_t number, size_t at, struct ct_error *error)
{
    struct run *run = &sorter->runs[number];
    struct key *heap = sorter->keys;
    struct key key;

    if (run->used == run->buffer.length && run->next == run->end) {
        key = heap[--sorter->count];
    } else {
        int code = load(sorter, run, sizeof(struct ct_json_record), error);

        if (code || (code = load(sorter, run, record_at(&run->buffer, run->used)->size, error)))
            return code;
        key = key_of(record_at(&run->buffer, run->used), number);
    }
    for (size_t child; (child = 2 * at + 1) < sorter->count; at = child) {
        child += child + 1 < sorter->count && precedes(&heap[child + 1], &heap[child]);
        if (!precedes(&heap[child], &key))
            break;
        heap[at] = heap[child];
    }
    heap[at] = key;
    return 0;
}

static int next_of_runs(struct ct_json_sorter *sorter, const struct ct_json_record **record,
                        struct ct_error *error)
{
    int code = 0;

    if (sorter->given++ == 0) {
        sorter->count = sorter->file_size ? sorter->run_count : 0;
        for (size_t number = sorter->count; number-- > 0 && code == 0;) {
            sorter->runs[number].next = sorter->runs[number].start;
            code = refill(sorter, number, number, error);
        }
    } else if (sorter->count) {
        struct run *last = &sorter->runs[sorter->keys[0].offset];

        last->used += record_at(&last->buffer, last->used)->size;
        code = refill(sorter, sorter->keys[0].offset, 0, error);
    }
    if (code == 0 && sorter->count) {
        const struct run *first = &sorter->runs[sorter->keys[0].offset];

        *record = record_at(&first->buffer, first->used);
    }
    return code;
}

int ct_json_sorter_next(struct ct_json_sorter *sorter, const struct ct_json_record **record,
                        struct ct_error *error)
{
    *record = NULL;
    if (sorter->run_count)
        return next_of_runs(sorter, record, error);
    if (sorter->given < sorter->count)
        *record = record_at(&sorter->data, sorter->keys[sorter->given++].offset);
    return 0;
}

void ct_json_sorter_rewind(struct ct_json_sorter *sorter)
{
    sorter->given = 0;
    for (size_t i = 0; i < sorter->run_count; i++) {
        ct_buffer_free(&sorter->runs[i].buffer);
        sorter->runs[i].used = 0;
    }
}

struct ct_json_sorter *ct_json_sorter_new(void)
{
    struct ct_json_sorter *sorter = ct_alloc(sizeof *sorter);

    if (sorter)
        sorter->fd = -1;
    return sorter;
}

void ct_json_sorter_free(struct ct_json_sorter *sorter)
{
    if (!sorter)
        return;
    ct_json_sorter_rewind(sorter);
    finished_memory -= sorter->held;
    if (sorter->fd >= 0)
        close(sorter->fd);
    ct_buffer_free(&sorter->data);
    ct_free(sorter->keys);
    ct_free(sorter->runs);
    ct_free(sorter);
}
