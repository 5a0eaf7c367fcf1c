/*
 * The list of subcommands. Each is one file in commands/ that describes itself with CT_SUBCOMMAND.
 * Parsing, --help, the manual page and the shell's completion all follow from that description.
 * commands/convert.c is a short example.
 */
#pragma once

#include "cli/options.h"

#define CT_ANY_NUMBER SIZE_MAX

struct ct_subcommand {
    const char *name;
    const char *summary; /* one line, lower case, no full stop */
    const char *usage;   /* what follows the name; a line for each form */
    /* Paragraphs with "\n\n" between them. One that starts with a space is not refilled. */
    const char *description;
    const char *examples;            /* whole commands, one a line; may be NULL */
    const struct ct_option *options; /* may be NULL. --help is always there */
    size_t min_operands, max_operands;
    bool dashed_operands; /* see ct_options_parse() */
    int error_status;     /* the exit status after an error, if that is not 1 */
    /* If set, prints what an operand may be, one a line. Otherwise it completes as a file name. */
    void (*suggest)(void);
    /* Returns the exit status; or a negative error code, for `error` to be printed. */
    int (*run)(const struct ct_arguments *operands, struct ct_error *error);
    struct ct_subcommand *next; /* set by ct_subcommand_register() */
};

void ct_subcommand_register(struct ct_subcommand *subcommand);

/* Defines and registers a subcommand. Use it at file scope, with the fields of the struct. */
#define CT_SUBCOMMAND(...)                                                                         \
    static struct ct_subcommand this_subcommand;                                                   \
    __attribute__((constructor)) static void register_subcommand(void)                             \
    {                                                                                              \
        ct_subcommand_register(&this_subcommand);                                                  \
    }                                                                                              \
    static struct ct_subcommand this_subcommand = {__VA_ARGS__}

/* The first subcommand in alphabetical order; `next` leads to the others. */
const struct ct_subcommand *ct_subcommands(void);
const struct ct_subcommand *ct_subcommand_find(const char *name);
