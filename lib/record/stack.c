#include "record/stack.h"

#include <stdbool.h>

#include "base/compiler.h"

#define GRANULE_BITS 16
#define GRANULES 32768

/*
 * A bit for each 64 KiB that has code, by its address modulo 2 GiB. Accesses are relaxed: a bit
 * that is seen late only leaves a new module's frames out of a stack. It lies in one page, which
 * ct_stack_add_code() makes resident before the first scan.
 */
static _Alignas(GRANULES / 8) uint64_t has_code[GRANULES / 64];

void ct_stack_add_code(uintptr_t start, uintptr_t end)
{
    for (uintptr_t granule = start >> GRANULE_BITS; granule <= end >> GRANULE_BITS; granule++)
        __atomic_fetch_or(&has_code[granule % GRANULES / 64], UINT64_C(1) << granule % 64,
                          __ATOMIC_RELAXED);
}

CT_INLINE bool may_be_code(uint64_t word)
{
#ifdef __aarch64__
    word = ct_stack_slot_value(word);
#endif
    const uint64_t granule = word >> GRANULE_BITS;

    return granule - 1 < (UINT64_C(1) << (CT_ADDRESS_BITS - GRANULE_BITS)) - 1 &&
           __atomic_load_n(&has_code[granule % GRANULES / 64], __ATOMIC_RELAXED) >> granule % 64 &
               1;
}

/* It reads between the program's variables. */
__attribute__((no_sanitize("address", "thread"))) size_t
ct_stack_scan(struct ct_stack *stack, const uint64_t *words, size_t count)
{
    size_t used = 0;

    for (uint64_t i = 0; i < count && used < CT_STACK_SLOTS; i++) {
        /* A saved frame pointer points further out, to the word before a return address. */
        const uint64_t target = (words[i] - stack->sp) / sizeof *words;

        if (target < count ? target > i && target + 1 < count && may_be_code(words[target + 1])
                           : may_be_code(words[i]))
            stack->slots[used++] = i << CT_ADDRESS_BITS | ct_stack_slot_value(words[i]);
    }
    return CT_STACK_REGISTERS + used;
}
