#include "record/site_search.h"

#include <link.h>

#include "base/alloc.h"
#include "black_box/site_table.h"
#include "record/gates.h"
#include "stream/event.h"

/* A search reads between the program's variables, and reads them while they are written. */
#define UNCHECKED __attribute__((no_sanitize("address", "thread"), noinline))

struct range {
    uintptr_t start, end;
};

struct search {
    const void *variable;   /* only its module is searched, unless this is NULL */
    struct range *readable; /* what all modules have mapped from their files */
    size_t count, capacity;
    int code;
    struct ct_error *error;
    char texts[4][2 * CT_TEXT_MAX + 1];
};

/*
 * The module that was searched last. The lock that dl_iterate_phdr() holds guards both. They are
 * atomic, and relaxed, only because the thread sanitizer cannot see that lock.
 */
static uintptr_t last_module;
static unsigned long long last_load_count;

static bool is_readable(const ElfW(Phdr) * segment)
{
    return segment->p_type == PT_LOAD && (segment->p_flags & PF_R);
}

static struct range range_of(const struct dl_phdr_info *module, const ElfW(Phdr) * segment)
{
    uintptr_t start = module->dlpi_addr + segment->p_vaddr;

    return (struct range){start, start + segment->p_filesz};
}

static int list_readable(struct dl_phdr_info *module, size_t size, void *context)
{
    struct search *search = context;

    (void)size;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        if (!is_readable(&module->dlpi_phdr[i]))
            continue;
        if (!CT_RESERVE(search->readable, search->capacity, search->count + 1))
            return search->code = CT_FAIL_MEMORY(search->error);
        search->readable[search->count++] = range_of(module, &module->dlpi_phdr[i]);
    }
    return 0;
}

/* Copies as much of the string as fits. False if the address is in no module. */
UNCHECKED static bool copy_string(const struct search *search, uintptr_t address, char *out,
                                  size_t size)
{
    for (const struct range *range = search->readable; range < search->readable + search->count;
         range++) {
        if (address < range->start || address >= range->end)
            continue;

        const volatile char *text = (const char *)address;
        size_t length = 0;

        while (length < size - 1 && address + length < range->end && (out[length] = text[length]))
            length++;
        out[length] = '\0';
        return true;
    }
    return false;
}

UNCHECKED static bool read_site(struct search *search, const volatile uintptr_t *words,
                                struct cactus_trace_site_ *site)
{
    *site = (struct cactus_trace_site_){search->texts[0], search->texts[1], search->texts[2],
                                        search->texts[3], words[4]};
    if (!words[0] || site->line > INT32_MAX)
        return false;
    for (size_t i = 5; i < sizeof *site / sizeof *words; i++)
        if (words[i])
            return false;
    for (size_t i = 0; i < CT_COUNT(search->texts); i++)
        if (!copy_string(search, words[i], search->texts[i], sizeof search->texts[i]))
            return false;
    return true;
}

static void search_range(struct search *search, struct range range)
{
    struct cactus_trace_site_ site;

    for (uintptr_t at = CT_ROUND_UP(range.start, sizeof site);
         at + sizeof site <= range.end && search->code == 0; at += sizeof site)
        if (read_site(search, (const uintptr_t *)at, &site))
            search->code = ct_site_table_add(at, &site, search->error);
}

static bool is_wanted(const struct search *search, const struct dl_phdr_info *module)
{
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        const uintptr_t start = range_of(module, segment).start;

        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W) &&
            (search->variable ? (uintptr_t)search->variable - start < segment->p_memsz
                              : ct_unit_exists_in(start, segment->p_memsz)))
            return true;
    }
    return false;
}

static int search_module(struct dl_phdr_info *module, size_t size, void *context)
{
    struct search *search = context;

    (void)size;
    if (!is_wanted(search, module))
        return 0;

    bool is_same =
        __atomic_exchange_n(&last_module, module->dlpi_addr, __ATOMIC_RELAXED) == module->dlpi_addr;

    is_same &= __atomic_exchange_n(&last_load_count, module->dlpi_adds, __ATOMIC_RELAXED) ==
               module->dlpi_adds;

    /* Each source file of a module attaches a unit, one after another. */
    if (search->variable && is_same)
        return 1;

    /* From inside this call, so that no module is unloaded meanwhile. */
    if (search->count == 0)
        dl_iterate_phdr(list_readable, search);

    /* In a module that can be loaded at any address, only writable data can hold pointers. */
    for (int i = 0; i < module->dlpi_phnum; i++)
        if (is_readable(&module->dlpi_phdr[i]) &&
            ((module->dlpi_phdr[i].p_flags & PF_W) || module->dlpi_addr == 0))
            search_range(search, range_of(module, &module->dlpi_phdr[i]));
    return search->code || search->variable;
}

static int search_modules(const void *variable, struct ct_error *error)
{
    struct search *search = ct_alloc(sizeof *search);

    if (!search)
        return CT_FAIL_MEMORY(error);
    search->variable = variable;
    search->error = error;
    dl_iterate_phdr(search_module, search);

    int code = search->code;

    ct_free(search->readable);
    ct_free(search);
    return code;
}

int ct_site_search_all(struct ct_error *error)
{
    return search_modules(NULL, error);
}

void ct_site_search_module_of(const void *variable)
{
    struct ct_error error;

    if (ct_site_table_is_open() && search_modules(variable, &error) != 0)
        ct_message("%s; the black box may lack the names of a module's markers", error.text);
}
