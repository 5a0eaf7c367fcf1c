#include "symbols/symbols.h"

#include <stdlib.h>
#include <string.h>

#include "cli/xalloc.h"
#include "stream/event.h"
#include "symbols/frames.h"
#include "symbols/unwind.h"

#define MODULES_MAX 10   /* in one stack */
#define BINARIES_MAX 512 /* each holds a descriptor */
#define TEXTS_MAX 65536  /* then the cache is emptied */
#define STEPS_MAX (2 * CT_STACK_SLOTS)

struct ct_arguments ct_symbol_directories;

/* Each table holds pointers, and is keyed by two hashes of the bytes. */
struct ct_symbols {
    struct ct_hash_table binaries, stacks;
    struct ct_hash_table by_text; /* a cache */
};

struct ct_symbols *ct_symbols_new(void)
{
    return ct_xalloc(sizeof(struct ct_symbols));
}

void ct_symbols_free(struct ct_symbols *symbols)
{
    if (!symbols)
        return;
    for (void **at = ct_hash_table_oldest(&symbols->binaries); at;
         at = ct_hash_table_newer(&symbols->binaries, at))
        if (*at)
            ct_binary_close(*at);
    for (void **at = ct_hash_table_oldest(&symbols->stacks); at;
         at = ct_hash_table_newer(&symbols->stacks, at))
        ct_free(*at);
    ct_hash_table_free(&symbols->binaries);
    ct_hash_table_free(&symbols->stacks);
    ct_hash_table_free(&symbols->by_text);
    ct_free(symbols);
}

static void **entry_for(struct ct_hash_table *table, const void *bytes, size_t length)
{
    return ct_allocated(ct_hash_table_get(table, ct_hash_bytes(0, bytes, length),
                                          ct_hash_bytes(length, bytes, length), sizeof(void *)));
}

static struct ct_binary *binary_of(struct ct_symbols *symbols, const char *line)
{
    void **entry = entry_for(&symbols->binaries, line, strlen(line));

    if (!*entry && symbols->binaries.count <= BINARIES_MAX)
        *entry = ct_binary_open(line, strlen(line), &ct_symbol_directories);
    return *entry;
}

/* "sp+0x40", or "1+0x2724a" with the index of a module. */
static struct ct_stack_value parse_value(const char *text, struct ct_binary *const *modules)
{
    const char *plus = strchr(text, '+');
    struct ct_stack_value value = {.address = plus ? strtoull(plus + 1, NULL, 16) : 0};

    if (plus == text + 1 && *text >= '0' && *text <= '9')
        value.binary = modules[*text - '0'];
    value.is_known = value.binary || strncmp(text, "sp+", 3) == 0;
    return value;
}

static void parse(struct ct_symbols *symbols, char *text, struct ct_unwinder *unwinder)
{
    struct ct_binary *modules[MODULES_MAX] = {0};
    char *items = strsep(&text, "\n");

    for (size_t i = 0; i < MODULES_MAX && text; i++)
        modules[i] = binary_of(symbols, strsep(&text, "\n"));
    for (char *value; (value = strsep(&items, " "));) {
        const char *place = strsep(&value, "=");
        const struct ct_stack_value parsed = parse_value(value ? value : "", modules);

        if (strcmp(place, "pc") == 0) {
            unwinder->pc = parsed;
        } else if (strcmp(place, "fp") == 0) {
            unwinder->fp = parsed;
        } else if (strcmp(place, "lr") == 0) {
            unwinder->lr = parsed;
        } else if (*place == '0' && unwinder->slot_count < CT_STACK_SLOTS) {
            unwinder->slots[unwinder->slot_count].offset = strtoull(place, NULL, 16);
            unwinder->slots[unwinder->slot_count++].value = parsed;
        }
    }
}

static void add_place(struct ct_call_stack *stack, struct ct_stack_value pc)
{
    const struct ct_place place = ct_place_at(pc.binary, pc.address);

    if (stack->count == 0 && place.count == 0 && pc.binary->is_system)
        stack->callee = ct_site(place.outermost)->name_site;
    for (size_t i = 0; i < place.count && stack->count < CT_FRAMES_MAX; i++)
        stack->frames[stack->count++] = place.frames[i];
}

/* A guess is made only to get to the program's first frame. Further out, the stack ends instead. */
static struct ct_call_stack walk(struct ct_unwinder *unwinder)
{
    struct ct_call_stack stack = {0};

    for (size_t step = 0; step < STEPS_MAX; step++) {
        if (unwinder->pc.binary)
            add_place(&stack, unwinder->pc);

        const enum ct_unwind_result result = ct_unwind(unwinder);

        if (result == CT_UNWIND_END || (result == CT_UNWOUND_BY_GUESS && stack.count))
            break;
        stack.is_guess |= result == CT_UNWOUND_BY_GUESS;
    }
    return stack;
}

const struct ct_call_stack *ct_symbols_read_stack(struct ct_symbols *symbols,
                                                  struct ct_strview text)
{
    if (symbols->by_text.count == TEXTS_MAX)
        ct_hash_table_clear(&symbols->by_text);

    void **cached = entry_for(&symbols->by_text, text.text, text.length);

    if (!*cached) {
        struct ct_unwinder unwinder = {0};
        char copy[CT_TEXT_MAX + 1];

        snprintf(copy, sizeof copy, "%.*s", CT_STRVIEW_FORMAT(text));
        parse(symbols, copy, &unwinder);

        const struct ct_call_stack stack = walk(&unwinder);
        void **shared = entry_for(&symbols->stacks, &stack, sizeof stack);

        if (!*shared)
            *shared = memcpy(ct_xalloc(sizeof stack), &stack, sizeof stack);
        *cached = *shared;
    }

    const struct ct_call_stack *stack = *cached;

    return stack->count ? stack : NULL;
}

void ct_symbols_warn_of_missing(const struct ct_symbols *symbols)
{
    static const char *const reasons[] = {
        [CT_BINARY_MISSING] = "is not here; give the directory that has it with --symbols",
        [CT_BINARY_DIFFERS] =
            "is another build here; give the directory that has the traced one with --symbols",
        [CT_BINARY_NO_BUILD_ID] = "has no build id to check a file by; link it with -Wl,--build-id",
    };

    for (struct ct_binary **at = ct_hash_table_oldest(&symbols->binaries); at;
         at = ct_hash_table_newer(&symbols->binaries, at))
        if (*at && !(*at)->module && !(*at)->is_system && (*at)->places.count)
            ct_cli_warn("no names for %s, which %s", (*at)->path, reasons[(*at)->state]);
}
