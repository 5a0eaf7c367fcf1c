/* A software event of perf_event_open, and the ring buffer in which the kernel puts its records. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ct_perf_buffer {
    int fd;
    struct perf_event_mmap_page *header; /* NULL unless it is open */
    size_t mapped;
    size_t record_max;
    uint64_t full_at;     /* where the records stopped when the buffer was last seen full, or 0 */
    int64_t clock_offset; /* the kernel's times ignore a time namespace; this adds it */
};

/*
 * `attributes` need only what is particular to the event: this adds the type, the clock, and that
 * the kernel's own code is left out, which is what allows it without privilege. Returns a
 * descriptor, or a negative errno.
 */
int ct_perf_event_open(struct perf_event_attr attributes, int32_t tid, int cpu);

/*
 * Takes the result of that, and maps a buffer of up to `bytes`. With a `record_max` of 0 it is
 * read-only, and the kernel overwrites the oldest records. Returns 0 or a negative errno.
 */
int ct_perf_buffer_open(struct ct_perf_buffer *buffer, int fd, size_t bytes, size_t record_max);
void ct_perf_buffer_close(struct ct_perf_buffer *buffer);

/* Records are made of whole words, so no word straddles the buffer's end. */
static inline const uint64_t *ct_perf_buffer_at(const struct ct_perf_buffer *buffer,
                                                uint64_t position)
{
    const struct perf_event_mmap_page *header = buffer->header;

    return (const void *)((const char *)header + header->data_offset +
                          (position & (header->data_size - 1)));
}

static inline uint64_t ct_perf_buffer_head(const struct ct_perf_buffer *buffer)
{
    /* Pairs with the kernel's barrier before it moves the head. */
    return __atomic_load_n(&buffer->header->data_head, __ATOMIC_ACQUIRE);
}

/*
 * The header of the oldest record, or false if there is none. Where the buffer was full, it gives
 * a PERF_RECORD_LOST of size 0. The kernel's own comes only once it has room again, which is too
 * late to be of use, and is skipped.
 */
bool ct_perf_buffer_peek(struct ct_perf_buffer *buffer, struct perf_event_header *record);

/* A word of that record. Its header is word 0. */
static inline uint64_t ct_perf_buffer_word(const struct ct_perf_buffer *buffer, size_t index)
{
    return *ct_perf_buffer_at(buffer, buffer->header->data_tail + index * sizeof(uint64_t));
}

/* That word as a time on the process's clock. */
static inline uint64_t ct_perf_buffer_time(const struct ct_perf_buffer *buffer, size_t index)
{
    return ct_perf_buffer_word(buffer, index) + (uint64_t)buffer->clock_offset;
}

void ct_perf_buffer_pop(struct ct_perf_buffer *buffer, const struct perf_event_header *record);
