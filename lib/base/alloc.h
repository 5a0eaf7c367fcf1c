/*
 * The library's own heap. Its threads do not call malloc, which would share locks with the host's
 * real-time threads, trim memory that those rely on, and reserve a 64 MiB arena for each thread,
 * which mlockall counts.
 *
 * Blocks of up to 64 KiB are recycled, and never unmapped. Each larger block is a mapping of its
 * own, paged in only when used; code that runs repeatedly should keep such a block, not free it.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Returns zeroed memory, aligned to 16 bytes; or NULL. */
void *ct_alloc(size_t size) __attribute__((malloc));
void ct_free(void *block);

/* Maps enough now for small blocks of that many bytes in all. False if it cannot. */
bool ct_heap_reserve(size_t bytes);

/* A copy with a NUL after it, or NULL. */
char *ct_copy(const void *data, size_t length);

/* Bytes handed out and not yet freed. */
size_t ct_heap_in_use(void);

/* The slow path of CT_RESERVE(). */
bool ct_grow_array(void *array_pointer, size_t *capacity, size_t count, size_t item_size);

/*
 * Grows `array`, if need be, to hold `count` items; new ones are zeroed. False, with nothing
 * changed, if memory is short.
 */
#define CT_RESERVE(array, capacity, count)                                                         \
    ((size_t)(count) <= (capacity) ||                                                              \
     ct_grow_array(&(array), &(capacity), (count), sizeof(__typeof__(*(array)))))
