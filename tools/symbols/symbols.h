/* Turns the stacks in a trace, which are text (docs/evidence.md), into the program's functions. */
#pragma once

#include "base/strview.h"
#include "cli/options.h"
#include "stream/site.h"

#define CT_FRAMES_MAX 16

/* Equal stacks are one object, which lasts as long as its struct ct_symbols. */
struct ct_call_stack {
    uint32_t count;
    uint32_t frames[CT_FRAMES_MAX]; /* the program's own, innermost first. Each is a site */
    uint32_t callee;                /* the library's function that the innermost had called, or 0 */
    uint32_t is_guess; /* a binary was missing, so the innermost may be a stale frame */
};

static inline const char *ct_frame_function(uint32_t frame)
{
    return ct_site(frame)->name;
}

/* The binaries that have been opened, and the stacks that have been read. */
struct ct_symbols;

struct ct_symbols *ct_symbols_new(void);
void ct_symbols_free(struct ct_symbols *symbols);

/* NULL if it has no frame of the program's. */
const struct ct_call_stack *ct_symbols_read_stack(struct ct_symbols *symbols,
                                                  struct ct_strview text);

/* Warns of each of the program's binaries that a stack has needed in vain. */
void ct_symbols_warn_of_missing(const struct ct_symbols *symbols);

/* Where binaries are looked for, beside the paths in the trace. */
extern struct ct_arguments ct_symbol_directories;

/* The row of an option table for that. */
/* clang-format off */
#define CT_SYMBOLS_OPTION                                                                          \
    {"symbols", 0, CT_OPTION_LIST, &ct_symbol_directories, "DIR",                                  \
     .help = "also look in DIR for the program's binaries and their debug files"}
/* clang-format on */
