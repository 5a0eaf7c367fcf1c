/*
 * Lets Criterion run under ThreadSanitizer. Criterion maps the memory that it shares with its
 * workers at 0x200000000000 + (rand_r() % 2^22) * 16 MiB, and TSan has reserved nearly all of that
 * range. The addresses from 0x550000000000 up to where the kernel loads programs are free, so this
 * replaces rand_r() with one that picks them. Tests take random numbers from support/random.h.
 */
#include <stdlib.h>

#include "base/sanitizer.h"

#if CT_THREAD_SANITIZER && defined(__x86_64__)

#define FIRST_FREE_SLOT ((0x550000000000 - 0x200000000000) >> 24)
#define FREE_SLOTS 0x4000

int rand_r(unsigned *seed)
{
    return (int)(FIRST_FREE_SLOT + ++*seed % FREE_SLOTS);
}

#endif
