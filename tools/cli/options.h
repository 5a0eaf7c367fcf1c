/* Parses a command line by a table of options. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* The comments give the type that an option's `target` points to. */
enum ct_option_kind {
    CT_OPTION_FLAG,    /* bool; takes no value */
    CT_OPTION_TEXT,    /* const char * */
    CT_OPTION_PATH,    /* const char *; completed as a file name */
    CT_OPTION_LIST,    /* struct ct_arguments: one item for each time the option is given */
    CT_OPTION_COUNT,   /* uint64_t */
    CT_OPTION_SIZE,    /* uint64_t: bytes, from "64M" */
    CT_OPTION_SECONDS, /* uint64_t: ns, from "500ms" or a bare number of seconds */
    CT_OPTION_TIME,    /* struct ct_trace_time */
};

/* The operands, or the values of a repeated option. */
struct ct_arguments {
    char **items; /* the operands have a NULL after them */
    size_t count;
    size_t after_dashes; /* how many of the last operands came after "--" */
};

/* A time in a trace: "1.5s" from its start, or "@86400.25s" or "@86400250000000" on its clock. */
struct ct_trace_time {
    bool given;
    bool absolute; /* on the trace's clock */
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

/*
 * Sets the options' targets, and moves the operands to the front of `words`, which ends with a
 * NULL. With `dashed_operands`, a word such as -noisy is an operand unless it is a valid option.
 */
int ct_options_parse(const struct ct_option *options, bool dashed_operands, char **words,
                     struct ct_arguments *operands, struct ct_error *error);

/* The option that takes the word after `word` as its value, as for "--output" or "-fo"; or NULL. */
const struct ct_option *ct_option_awaiting_value(const struct ct_option *options, const char *word);
