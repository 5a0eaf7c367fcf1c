/* Unwinds a stack that a trace holds (record/stack.h), by its binaries' call frame information. */
#pragma once

#include "record/stack.h"
#include "symbols/binary.h"

/* An address in a binary or, with no binary, an offset from the stack pointer at the start. */
struct ct_stack_value {
    bool is_known;
    struct ct_binary *binary;
    uint64_t address;
};

struct ct_unwinder {
    struct ct_stack_value pc, fp, lr; /* of the present frame, like `sp` */
    uint64_t sp;
    struct {
        uint64_t offset;
        struct ct_stack_value value;
    } slots[CT_STACK_SLOTS]; /* by offset */
    size_t slot_count;
};

enum ct_unwind_result {
    CT_UNWOUND,
    CT_UNWOUND_BY_GUESS, /* for lack of information, the next word that may be a return address */
    CT_UNWIND_END,
};

/* Moves to the caller's frame, with `pc` inside its call instruction. */
enum ct_unwind_result ct_unwind(struct ct_unwinder *unwinder);
