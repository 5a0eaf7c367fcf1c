/*
 * A thread's call stack, for code that has no frame pointers. Unwinding that needs each module's
 * call frame information, which is slow to read and may not be resident. So only what an unwinder
 * could ask for is taken: four registers, and those words of the stack that may be a return address
 * or a saved frame pointer. The command unwinds them later. No other data of the program is copied.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The scan and the unwinder know only 64-bit stacks. Of any other, only `pc` is taken. */
#define CT_HAS_STACKS (sizeof(uintptr_t) == sizeof(uint64_t))

#define CT_STACK_SLOTS 32
#define CT_STACK_REGISTERS 4
#define CT_ADDRESS_BITS 48 /* AArch64 may sign a return address in the bits above these */

struct ct_stack {
    uint64_t pc, sp, fp, lr; /* `lr` is 0 unless it may hold the return address */
    uint64_t slots[CT_STACK_SLOTS];
};

static inline uint64_t ct_stack_slot_offset(uint64_t slot) /* in bytes from `sp` */
{
    return (slot >> CT_ADDRESS_BITS) * sizeof(uint64_t);
}

static inline uint64_t ct_stack_slot_value(uint64_t slot)
{
    return slot & ((UINT64_C(1) << CT_ADDRESS_BITS) - 1);
}

/*
 * Real-time safe. Fills `slots` from the `count` words that lie at `stack->sp`, or from a copy of
 * them. Returns how many words of the struct are then in use.
 */
size_t ct_stack_scan(struct ct_stack *stack, const uint64_t *words, size_t count);

/* Tells the scan of executable memory. It never forgets any, which only costs slots. */
void ct_stack_add_code(uintptr_t start, uintptr_t end);
