/* Prints the subcommands' descriptions on stdout: as --help, as the manual page, for completion. */
#pragma once

#include "base/strview.h"
#include "cli/subcommand.h"

void ct_help_overview(void);
void ct_help_subcommand(const struct ct_subcommand *subcommand);

/* In manual.c: the manual page's section on each subcommand, in roff. */
void ct_help_manual(void);

/*
 * In complete.c: prints a line for each word that may follow `words`, or the one line "<files>".
 * `words` is the command line between the program's name and the word being typed, and `is_option`
 * says that the word being typed starts with a dash.
 */
void ct_help_complete(char **words, bool is_option);

/* Returns the text up to `separator`, and moves `*rest` past that, or to NULL after the last. */
struct ct_strview ct_help_split(const char **rest, const char *separator);
