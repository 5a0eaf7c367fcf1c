/*
 * A subcommand is one file that describes itself. Parsing, --help, the manual page and the shell's
 * completion all follow from that description. See convert.c for a short example.
 */
#ifndef CT_CLI_SUBCOMMAND_H
#define CT_CLI_SUBCOMMAND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* Each names the type that an option's `target` points to. */
enum ct_option_kind {
    CT_OPTION_FLAG,     /* bool; takes no value */
    CT_OPTION_TEXT,     /* const char * */
    CT_OPTION_PATH,     /* const char *; completed as a file name */
    CT_OPTION_LIST,     /* struct ct_arguments: one item for each time the option is given */
    CT_OPTION_COUNT,    /* uint64_t */
    CT_OPTION_SIZE,     /* uint64_t: bytes, from "64M" */
    CT_OPTION_DURATION, /* uint64_t: ns, from "500ms" */
    CT_OPTION_SECONDS,  /* the same, and a bare number is seconds */
    CT_OPTION_TIME,     /* struct ct_trace_time */
};

struct ct_arguments {
    char **items; /* with a NULL after the last, unless there are none */
    size_t count;
};

/* A time in a trace. A zeroed struct is none. */
struct ct_trace_time {
    bool given;
    bool absolute; /* on the trace's own clock, rather than from its start */
    uint64_t ns;
};

struct ct_option {
    const char *name; /* without the dashes; NULL ends a table */
    char letter;      /* or 0 */
    enum ct_option_kind kind;
    void *target;        /* left alone unless the option is given */
    const char *value;   /* what help calls the value: "FILE" */
    const char *help;    /* lower case, no full stop */
    const char *choices; /* if set, the only values allowed, with a space between them */
};

#define CT_OPTIONS(...) ((const struct ct_option[]){__VA_ARGS__, {0}})
#define CT_ANY_NUMBER SIZE_MAX

struct ct_subcommand {
    const char *name;
    const char *summary; /* one line, lower case, no full stop */
    const char *usage;   /* what follows the name; a line for each form */
    /* Paragraphs with "\n\n" between them. One that starts with a space keeps its own lines. */
    const char *description;
    const char *examples;            /* whole commands, one a line; may be NULL */
    const struct ct_option *options; /* may be NULL. --help is always there */
    size_t min_operands, max_operands;
    bool dashed_operands; /* a word such as -noisy is an operand, unless it is a valid option */
    /* If set, prints what an operand may be, one a line. Otherwise it completes as a file name. */
    void (*suggest)(void);
    /* Returns the exit status. Options and operands may have come in any order. */
    int (*run)(const struct ct_arguments *operands);
    struct ct_subcommand *next; /* private */
};

void ct_subcommand_register(struct ct_subcommand *subcommand);

/* At file scope, with the fields of the struct, and a semicolon after it. */
#define CT_SUBCOMMAND(...)                                                                         \
    static struct ct_subcommand this_subcommand;                                                   \
    __attribute__((constructor)) static void register_subcommand(void)                             \
    {                                                                                              \
        ct_subcommand_register(&this_subcommand);                                                  \
    }                                                                                              \
    static struct ct_subcommand this_subcommand = {__VA_ARGS__}

/* The first in alphabetical order; `next` leads to the others. */
const struct ct_subcommand *ct_subcommands(void);
const struct ct_subcommand *ct_subcommand_find(const char *name);

/* Parses the words after the subcommand's name, and runs it. Returns the exit status. */
int ct_subcommand_run(const struct ct_subcommand *subcommand, char **words);

/* While it runs: how many of the last operands came after a "--". */
size_t ct_operands_after_dashes(void);

#endif
