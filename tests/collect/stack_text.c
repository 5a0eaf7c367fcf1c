/* The text in which a trace holds a stack. */
#include "collect/modules.h"
#include "support/test.h"

Test(stack_text, code_just_above_the_stack_pointer_is_not_taken_for_stack)
{
    struct ct_modules *modules = ct_modules_new();
    const uint64_t code = (uintptr_t)ct_modules_new;

    ct_modules_refresh(modules);

    struct ct_strview text = ct_modules_stack_text(
        modules, &(struct ct_stack){.pc = code, .sp = code - 64}, CT_STACK_REGISTERS);

    ct_assert_contains(ct_test_format("%.*s", (int)text.length, text.text), "pc=0+0x");

    const uint64_t sp = (uintptr_t)&text;

    text = ct_modules_stack_text(modules, &(struct ct_stack){.sp = sp, .fp = sp + 64},
                                 CT_STACK_REGISTERS);
    ct_assert_text(ct_test_format("%.*s", (int)text.length, text.text), "fp=sp+0x40");
    ct_modules_free(modules);
}
