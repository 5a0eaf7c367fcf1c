/* The command line, read against a subcommand's table of options. */
#ifndef CT_CLI_OPTIONS_H
#define CT_CLI_OPTIONS_H

#include "cli/subcommand.h"

/* Sets the options' targets, and moves the operands to the front of `words`, which a NULL ends. */
int ct_options_parse(const struct ct_subcommand *subcommand, char **words,
                     struct ct_arguments *operands, size_t *after_dashes, struct ct_error *error);

void ct_options_free(const struct ct_option *options);

/* The option whose value is the word after this one, as for "--output" or "-fo"; or NULL. */
const struct ct_option *ct_option_awaiting_value(const struct ct_option *options, const char *word);

/* "1.5s" from a trace's start; "@86400.25s" or "@86400250000000" on its clock. */
bool ct_parse_trace_time(const char *text, struct ct_trace_time *time);

#endif
