/* Makes the pages that the slow path uses resident, ahead of the first event. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "record/clock.h"
#include "record/producer.h"
#include "record/registry.h"
#include "record/ring_text.h"
#include "record/slow_path.h"
#include "stream/kinds.h"

#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22
#define MADV_POPULATE_WRITE 23
#endif

/* The slow path's code lies within this of ct_record(), and its constants within this of "". */
#define REACH (64 * CT_KIB)

/* All the routines of routines.h lie within this of any one. */
#define ROUTINES_REACH (4 * CT_KIB)

/* Page by page, since the range may include unmapped ones. */
static void populate(uintptr_t start, uintptr_t end, int advice)
{
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);

    for (start -= start % page; start < end; start += page)
        madvise((void *)start, page, advice); /* NOLINT(performance-no-int-to-ptr) */
}

void ct_routines_prefault(uintptr_t code)
{
    populate(code - ROUTINES_REACH, code + ROUTINES_REACH, MADV_POPULATE_READ);
}

void ct_module_prefault(uintptr_t start, uintptr_t end)
{
    populate(start, end, MADV_POPULATE_READ);
    populate(start, end, MADV_POPULATE_WRITE);
}

void ct_record_prefault(void)
{
    const uintptr_t code = (uintptr_t)ct_record;
    const uintptr_t constants = (uintptr_t) "";
    /* Volatile, so that the compiler really calls them. */
    void *(*volatile copy)(void *, const void *, size_t) = memcpy;
    size_t (*volatile measure)(const char *, size_t) = strnlen;
    char from[CT_RECORD_TEXT_MAX];
    char to[CT_RECORD_TEXT_MAX];

    populate(code - REACH, code + REACH, MADV_POPULATE_READ);
    populate(constants - REACH, constants + REACH, MADV_POPULATE_READ);
    populate((uintptr_t)ct_kinds, (uintptr_t)(&ct_kinds + 1), MADV_POPULATE_READ);
    populate((uintptr_t)ct_record_types, (uintptr_t)(&ct_record_types + 1), MADV_POPULATE_READ);
    populate((uintptr_t)&ct_producers, (uintptr_t)(&ct_producers + 1), MADV_POPULATE_WRITE);

    /* Run the parts of libc that the slow path calls. memcpy() has other code for each size. */
    memset(from, 'x', sizeof from);
    for (size_t length = 1; length <= sizeof from; length *= 2)
        copy(to, from, measure(from, length));
    ct_own_tid();
    ct_now();
}
