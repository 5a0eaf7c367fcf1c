#include "base/symbol_users.h"

#include <link.h>
#include <string.h>

#include "base/strview.h"

struct search {
    const char *part;
    bool is_past_program; /* which is the first module */
    struct ct_symbol_users users;
};

/* The names of the symbols that the module imports and exports. Empty for a static program. */
static struct ct_strview symbol_names(const struct dl_phdr_info *module)
{
    const ElfW(Dyn) *entry = NULL;
    uintptr_t address = 0;
    size_t size = 0;

    for (int i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_DYNAMIC)
            entry = (const ElfW(Dyn) *)(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr);
    for (; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB)
            address = entry->d_un.d_ptr;
        else if (entry->d_tag == DT_STRSZ)
            size = entry->d_un.d_val;
    }

    /* The loader relocates this address only where the dynamic section is writable. */
    address += address < module->dlpi_addr ? module->dlpi_addr : 0;
    return (struct ct_strview){address ? (const char *)address : "", size};
}

static int search_module(struct dl_phdr_info *module, size_t size, void *context)
{
    struct search *search = context;
    const struct ct_strview names = symbol_names(module);
    const bool has_it = memmem(names.text, names.length, search->part, strlen(search->part));

    (void)size;
    search->users.count += has_it;
    search->users.include_program |= has_it && !search->is_past_program;
    search->is_past_program = true;
    return 0;
}

struct ct_symbol_users ct_symbol_users(const char *part)
{
    struct search search = {.part = part};

    dl_iterate_phdr(search_module, &search);
    return search.users;
}
