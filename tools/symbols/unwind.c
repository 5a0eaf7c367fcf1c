#include "symbols/unwind.h"

#include <dwarf.h>
#include <stdlib.h>

/* The numbers that DWARF gives to registers. */
struct registers {
    unsigned sp, fp;
};

static struct registers registers_of(Dwfl_Module *module)
{
    GElf_Ehdr header;
    GElf_Addr bias;
    const bool is_arm =
        gelf_getehdr(dwfl_module_getelf(module, &bias), &header) && header.e_machine == EM_AARCH64;

    return is_arm ? (struct registers){31, 29} : (struct registers){7, 6};
}

/* Free it with free(). NULL if there is none. */
static Dwarf_Frame *rules_at(Dwfl_Module *module, uint64_t address)
{
    Dwarf_Addr bias = 0;
    Dwarf_CFI *table = module ? dwfl_module_eh_cfi(module, &bias) : NULL;
    Dwarf_Frame *rules = NULL;

    return table && dwarf_cfi_addrframe(table, address - bias, &rules) == 0 ? rules : NULL;
}

/* The caller's stack pointer. Compilers make it an offset from a register, but for rare frames. */
static bool find_frame_address(const struct ct_unwinder *unwinder, Dwarf_Frame *rules,
                               struct registers registers, uint64_t *address)
{
    Dwarf_Op *ops;
    size_t count;

    if (dwarf_frame_cfa(rules, &ops, &count) != 0 || count != 1 || ops->atom != DW_OP_bregx)
        return false;
    *address = (ops->number == registers.sp ? unwinder->sp : unwinder->fp.address) + ops->number2;
    return ops->number == registers.sp ||
           (ops->number == registers.fp && unwinder->fp.is_known && !unwinder->fp.binary);
}

/* What the caller had in a register, which holds `present` now. */
static struct ct_stack_value restore(const struct ct_unwinder *unwinder, Dwarf_Frame *rules,
                                     int number, uint64_t frame_address,
                                     struct ct_stack_value present)
{
    Dwarf_Op room[3], *ops = room;
    size_t count = 0;

    if (dwarf_frame_register(rules, number, room, &ops, &count) == 0 && !ops)
        return present;
    if (count != 2 || ops[0].atom != DW_OP_call_frame_cfa || ops[1].atom != DW_OP_plus_uconst)
        return (struct ct_stack_value){0};
    for (size_t i = 0; i < unwinder->slot_count; i++)
        if (unwinder->slots[i].offset == frame_address + ops[1].number)
            return unwinder->slots[i].value;
    return (struct ct_stack_value){0};
}

static bool return_to(struct ct_unwinder *unwinder, struct ct_stack_value address, uint64_t sp)
{
    unwinder->pc = address;
    unwinder->pc.address--;
    unwinder->lr.is_known = false;
    unwinder->sp = sp;
    return address.is_known && address.binary;
}

static enum ct_unwind_result guess(struct ct_unwinder *unwinder)
{
    unwinder->fp.is_known = false;
    if (unwinder->lr.is_known && return_to(unwinder, unwinder->lr, unwinder->sp))
        return CT_UNWOUND_BY_GUESS;
    for (size_t i = 0; i < unwinder->slot_count; i++)
        if (unwinder->slots[i].offset >= unwinder->sp &&
            return_to(unwinder, unwinder->slots[i].value,
                      unwinder->slots[i].offset + sizeof(uint64_t)))
            return CT_UNWOUND_BY_GUESS;
    return CT_UNWIND_END;
}

enum ct_unwind_result ct_unwind(struct ct_unwinder *unwinder)
{
    Dwfl_Module *module = unwinder->pc.binary ? unwinder->pc.binary->module : NULL;
    Dwarf_Frame *rules = rules_at(module, unwinder->pc.address);
    uint64_t frame_address;

    if (!rules || !find_frame_address(unwinder, rules, registers_of(module), &frame_address)) {
        free(rules);
        return guess(unwinder);
    }

    const struct ct_stack_value caller = restore(
        unwinder, rules, dwarf_frame_info(rules, NULL, NULL, NULL), frame_address, unwinder->lr);

    unwinder->fp =
        restore(unwinder, rules, (int)registers_of(module).fp, frame_address, unwinder->fp);
    free(rules);
    return return_to(unwinder, caller, frame_address) ? CT_UNWOUND : CT_UNWIND_END;
}
