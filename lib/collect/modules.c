#include "collect/modules.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/compiler.h"
#include "base/lock.h"
#include "base/number.h"
#include "base/text.h"
#include "stream/event.h"

#define BUILD_ID_MAX 64
#define MODULES_IN_STACK_MAX 10 /* so that each has a single digit */
#define FRAME_MAX (64 * CT_KIB) /* a frame pointer is within this of the stack pointer */

/* The most that the registers and slots of a stack can take. Its modules have the rest. */
#define ADDRESSES_MAX ((CT_STACK_REGISTERS + CT_STACK_SLOTS) * sizeof " 0x2000=9+0xffffffffffff")

struct module {
    uintptr_t start, end; /* of its code */
    uintptr_t bias;       /* an address here less that in its file */
    char *line;           /* its build id, a space and its path */
    size_t length;
};

struct ct_modules {
    struct module *items; /* by address */
    size_t count, capacity;
    unsigned long long changes; /* loads and unloads, as of the last refresh */
    bool is_listing;
    /* For the stack that is being written. */
    const struct module *used[MODULES_IN_STACK_MAX];
    size_t used_count, used_bytes;
    char text[CT_TEXT_MAX + CT_NUMBER_MAX];
};

static void clear(struct ct_modules *modules)
{
    while (modules->count)
        ct_free(modules->items[--modules->count].line);
}

struct ct_modules *ct_modules_new(void)
{
    struct ct_modules *modules = ct_alloc(sizeof *modules);

    if (modules)
        ct_modules_refresh(modules);
    return modules;
}

void ct_modules_free(struct ct_modules *modules)
{
    if (!modules)
        return;
    clear(modules);
    ct_free(modules->items);
    ct_free(modules);
}

/* Writes the build id in hex, if this segment of notes has it. */
static char *put_build_id(char *out, uintptr_t at, const ElfW(Phdr) * segment)
{
    const size_t alignment = CT_MAX(segment->p_align, 4);

    for (const uintptr_t end = at + segment->p_memsz; at + sizeof(ElfW(Nhdr)) <= end;) {
        const ElfW(Nhdr) *note = (const void *)at;
        const uint8_t *id =
            (const void *)CT_ROUND_UP(at + sizeof *note + note->n_namesz, alignment);

        at = CT_ROUND_UP((uintptr_t)id + note->n_descsz, alignment);
        if (note->n_type != NT_GNU_BUILD_ID || note->n_descsz > BUILD_ID_MAX || at > end)
            continue;
        for (size_t i = 0; i < note->n_descsz; i++)
            out += sprintf(out, "%02x", id[i]);
        break;
    }
    return out;
}

/* The loader has no name for the program, and keeps that of a library as it was given. */
static char *put_path(char *out, const char *name)
{
    if (!*name) {
        const ssize_t length = readlink("/proc/self/exe", out, PATH_MAX);

        return out + CT_MAX(length, 0);
    }
    if (*name != '/' && strchr(name, '/') && getcwd(out, PATH_MAX))
        out = CT_PUT_LITERAL(out + strlen(out), "/");
    return ct_put(out, name, strnlen(name, PATH_MAX));
}

static void add_module(struct ct_modules *modules, const struct dl_phdr_info *info)
{
    char line[2 * BUILD_ID_MAX + 2 * PATH_MAX + 4];
    char *out = line;
    struct module module = {UINTPTR_MAX, .bias = info->dlpi_addr};

    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        const uintptr_t start = info->dlpi_addr + segment->p_vaddr;

        if (segment->p_type == PT_NOTE && out == line)
            out = put_build_id(out, start, segment);
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X)) {
            module.start = CT_MIN(module.start, start);
            module.end = CT_MAX(module.end, start + segment->p_memsz);
        }
    }
    module.length = (size_t)(put_path(CT_PUT_LITERAL(out, " "), info->dlpi_name) - line);
    if (!module.end || !CT_RESERVE(modules->items, modules->capacity, modules->count + 1) ||
        !(module.line = ct_copy(line, module.length)))
        return;

    size_t at = modules->count++;

    for (; at > 0 && modules->items[at - 1].start > module.start; at--)
        modules->items[at] = modules->items[at - 1];
    modules->items[at] = module;
    ct_stack_add_code(module.start, module.end);
}

static int visit_module(struct dl_phdr_info *info, size_t size, void *context)
{
    struct ct_modules *modules = context;

    (void)size;
    if (!modules->is_listing) {
        /* musl counts from 0, and does not count the modules that a program starts with. */
        if (modules->count && modules->changes == info->dlpi_adds + info->dlpi_subs)
            return 1;
        modules->changes = info->dlpi_adds + info->dlpi_subs;
        modules->is_listing = true;
        clear(modules);
    }
    add_module(modules, info);
    return 0;
}

void ct_modules_refresh(struct ct_modules *modules)
{
    ct_lock(CT_LOCK_MODULES);
    dl_iterate_phdr(visit_module, modules);
    ct_unlock(CT_LOCK_MODULES);
    modules->is_listing = false;
}

static int compare_address(const void *key, const void *item)
{
    const uint64_t address = *(const uint64_t *)key;
    const struct module *module = item;

    return address < module->start ? -1 : address >= module->end;
}

/* Writes "MODULE+OFFSET". NULL if the address is in no code, or there is no room for its module. */
static char *put_code_address(char *out, struct ct_modules *modules, uint64_t address)
{
    const struct module *module = modules->count ? bsearch(&address, modules->items, modules->count,
                                                           sizeof *module, compare_address)
                                                 : NULL;
    size_t index = 0;

    if (!module)
        return NULL;
    while (index < modules->used_count && modules->used[index] != module)
        index++;
    if (index == modules->used_count) {
        if (index == MODULES_IN_STACK_MAX ||
            modules->used_bytes + module->length >= CT_TEXT_MAX - ADDRESSES_MAX)
            return NULL;
        modules->used[modules->used_count++] = module;
        modules->used_bytes += 1 + module->length;
    }
    *out++ = (char)('0' + index);
    return ct_put_hex(CT_PUT_LITERAL(out, "+"), address - module->bias);
}

/* Writes "PLACE=VALUE " from `start`, where `out` follows PLACE; or nothing, if it is of no use. */
static char *put_value(char *start, char *out, struct ct_modules *modules, uint64_t sp,
                       uint64_t value)
{
    out = CT_PUT_LITERAL(out, "=");

    /* Code first, since a module may be mapped less than FRAME_MAX above the stack pointer. */
    char *end = put_code_address(out, modules, value);

    if (!end && value - sp < FRAME_MAX)
        end = ct_put_hex(CT_PUT_LITERAL(out, "sp+"), value - sp);
    return end ? CT_PUT_LITERAL(end, " ") : start;
}

struct ct_strview ct_modules_stack_text(struct ct_modules *modules, const struct ct_stack *stack,
                                        size_t words)
{
    char *out = modules->text;

    modules->used_count = modules->used_bytes = 0;
    out = put_value(out, CT_PUT_LITERAL(out, "pc"), modules, stack->sp, stack->pc);
    out = put_value(out, CT_PUT_LITERAL(out, "fp"), modules, stack->sp, stack->fp);
    out = put_value(out, CT_PUT_LITERAL(out, "lr"), modules, stack->sp, stack->lr);
    for (size_t i = 0; i + CT_STACK_REGISTERS < words && i < CT_STACK_SLOTS; i++)
        out = put_value(out, ct_put_hex(out, ct_stack_slot_offset(stack->slots[i])), modules,
                        stack->sp, ct_stack_slot_value(stack->slots[i]));
    out -= out != modules->text;
    for (size_t i = 0; i < modules->used_count; i++)
        out = ct_put(CT_PUT_LITERAL(out, "\n"), modules->used[i]->line, modules->used[i]->length);
    return (struct ct_strview){modules->text, (size_t)(out - modules->text)};
}
