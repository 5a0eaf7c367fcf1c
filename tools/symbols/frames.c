#include "symbols/frames.h"

#include <dwarf.h>
#include <inttypes.h>
#include <libiberty/demangle.h>
#include <stdlib.h>

#include "cli/xalloc.h"
#include "stream/site.h"
#include "table/human_text.h"

#define NESTING_MAX 64

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* What a header of the standard library, or of another installed one, has put into the program. */
static bool is_library_code(const struct ct_site *frame)
{
    static const char *const prefixes[] = {"std::",        "__gnu_cxx::",     "__gthread_",
                                           "operator new", "operator delete", "cactus_trace_",
                                           "_start"};

    for (size_t i = 0; i < CT_COUNT(prefixes); i++)
        if (starts_with(frame->name, prefixes[i]))
            return true;
    return starts_with(frame->file, "/usr/include/");
}

/* Without the parameters, and without what the compiler adds to a copy, such as ".constprop.0". */
static struct ct_sentence readable_name(const char *symbol)
{
    static const char anonymous[] = "(anonymous namespace)::";
    struct ct_sentence name = ct_sentence_of("%.*s", (int)strcspn(symbol, ".@"), symbol);
    char *demangled = cplus_demangle_v3(name.text, DMGL_NO_OPTS);
    const char *rest = demangled;

    if (!demangled)
        return name;
    name = (struct ct_sentence){0};
    for (const char *found; (found = strstr(rest, anonymous)); rest = found + strlen(anonymous))
        ct_sentence_add(&name, "%.*s", (int)(found - rest), rest);
    ct_sentence_add(&name, "%s", rest);
    free(demangled);
    return name;
}

static bool is_class_or_namespace(Dwarf_Die *die)
{
    const int tag = dwarf_tag(die);

    return tag == DW_TAG_namespace || tag == DW_TAG_class_type || tag == DW_TAG_structure_type;
}

/* A C++ function with internal linkage has no mangled name, so its scopes have to supply theirs. */
static struct ct_sentence qualified_name(Dwarf_Die function)
{
    struct ct_sentence name = {0};
    Dwarf_Attribute attribute;
    Dwarf_Die *scopes = NULL;

    for (int step = 0; step < 4; step++)
        if (dwarf_attr(&function, DW_AT_abstract_origin, &attribute) ||
            dwarf_attr(&function, DW_AT_specification, &attribute))
            dwarf_formref_die(&attribute, &function);
    for (int i = dwarf_getscopes_die(&function, &scopes) - 1; i > 0; i--)
        if (is_class_or_namespace(&scopes[i]) && dwarf_diename(&scopes[i]))
            ct_sentence_add(&name, "%s::", dwarf_diename(&scopes[i]));
    free(scopes);
    ct_sentence_add(&name, "%s", dwarf_diename(&function) ? dwarf_diename(&function) : "?");
    return name;
}

static struct ct_sentence name_of(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    const char *symbol =
        dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));

    return symbol ? readable_name(symbol) : qualified_name(*function);
}

/* The functions that contain an address, outermost first. */
struct nesting {
    Dwarf_Die functions[NESTING_MAX];
    size_t count;
};

/*
 * Unlike dwarf_getscopes(), this looks inside what has no addresses itself: clang defines functions
 * in their namespaces, and gcc those of a lambda in the function that has it.
 */
static bool find_functions(struct nesting *nesting, Dwarf_Die *parent, Dwarf_Addr address,
                           size_t depth)
{
    Dwarf_Die die;

    for (int end = dwarf_child(parent, &die); !end && depth < NESTING_MAX;
         end = dwarf_siblingof(&die, &die)) {
        if (dwarf_haspc(&die, address) != 1)
            continue;
        if (dwarf_tag(&die) == DW_TAG_subprogram || dwarf_tag(&die) == DW_TAG_inlined_subroutine)
            nesting->functions[nesting->count++] = die;
        find_functions(nesting, &die, address, depth + 1);
        return true;
    }
    for (int end = dwarf_child(parent, &die); !end && !nesting->count && depth < NESTING_MAX;
         end = dwarf_siblingof(&die, &die))
        if (find_functions(nesting, &die, address, depth + 1))
            return true;
    return false;
}

/* The index of units by address, .debug_aranges, is optional, and clang leaves it out. */
static Dwarf_Die *unit_at(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);

    if (unit && dwarf_haspc(unit, address - *bias) == 1)
        return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));)
        if (dwarf_haspc(unit, address - *bias) == 1)
            return unit;
    return NULL;
}

static void add_frame(struct ct_place *place, const struct ct_binary *binary, const char *name,
                      const char *file, uint64_t line)
{
    const struct ct_site frame = {name, .file = file ? file : "", .line = (uint32_t)line};

    place->outermost = ct_site_intern(&frame);
    if (!binary->is_system && !is_library_code(&frame) && place->count < CT_INLINED_MAX)
        place->frames[place->count++] = place->outermost;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;

    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return number;
}

/* False if the binary has no debug information for the address. */
static bool add_from_dwarf(struct ct_place *place, const struct ct_binary *binary, uint64_t address)
{
    struct nesting nesting = {0};
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = unit_at(binary->module, address, &bias);
    Dwarf_Files *files = NULL;
    int line = 0;

    if (!unit || !find_functions(&nesting, unit, address - bias, 0))
        return false;

    Dwarf_Line *row = dwarf_getsrc_die(unit, address - bias);
    const char *file = dwarf_linesrc(row, NULL, NULL);

    dwarf_lineno(row, &line);
    dwarf_getsrcfiles(unit, &files, NULL);
    for (size_t i = nesting.count; i-- > 0;) {
        Dwarf_Die *function = &nesting.functions[i];

        add_frame(place, binary, name_of(function).text, file, (uint64_t)line);
        file = dwarf_filesrc(files, number_of(function, DW_AT_call_file), NULL, NULL);
        line = (int)number_of(function, DW_AT_call_line);
    }
    return nesting.count > 0;
}

/* A stripped binary still has its exported symbols, and the nearest of those may be far away. */
static const char *symbol_at(Dwfl_Module *module, uint64_t address)
{
    GElf_Off offset;
    GElf_Sym symbol;
    const char *name = dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);

    return name && offset < symbol.st_size ? name : NULL;
}

static struct ct_place look_up(const struct ct_binary *binary, uint64_t address)
{
    struct ct_place place = {0};

    if (binary->module && !binary->is_system && add_from_dwarf(&place, binary, address))
        return place;

    const char *symbol = binary->module ? symbol_at(binary->module, address) : NULL;
    const struct ct_sentence name =
        symbol ? readable_name(symbol) : ct_sentence_of("%s+0x%" PRIx64, binary->name, address);

    add_frame(&place, binary, name.text, NULL, 0);
    return place;
}

struct ct_place ct_place_at(struct ct_binary *binary, uint64_t address)
{
    struct ct_place *place = ct_hash_table_find(&binary->places, address, 0);

    if (!place) {
        place = ct_allocated(ct_hash_table_add(&binary->places, address, 0, sizeof *place));
        *place = look_up(binary, address);
    }
    return *place;
}
