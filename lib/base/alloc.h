/*
 * The library's own heap. Its threads stay out of malloc, which would share locks with the host's
 * real-time threads, trim memory behind their backs, and reserve a 64 MiB arena per thread that
 * mlockall counts. Blocks up to 64 KiB are recycled and never unmapped; larger ones are mappings of
 * their own, untouched until used, so steady-state code keeps them rather than free them.
 */
#ifndef CT_BASE_ALLOC_H
#define CT_BASE_ALLOC_H

#include <stdbool.h>
#include <stddef.h>

/* Zeroed and 16-byte aligned, or NULL. */
void *ct_alloc(size_t size) __attribute__((malloc));
void ct_free(void *block);

/* A copy with a NUL after it, or NULL. */
char *ct_copy(const void *data, size_t length);

/* Bytes handed out and not yet freed. */
size_t ct_heap_in_use(void);

bool ct_grow_array(void *array_pointer, size_t *capacity, size_t count, size_t item_size);

/* Make `array` hold `count` items, new ones zeroed. False, with nothing changed, if it can't. */
#define CT_RESERVE(array, capacity, count)                                                         \
    ((size_t)(count) <= (capacity) ||                                                              \
     ct_grow_array(&(array), &(capacity), (count), sizeof(__typeof__(*(array)))))

#endif
