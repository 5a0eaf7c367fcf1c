/* What the subcommands' descriptions become. All of it goes to stdout. */
#ifndef CT_CLI_HELP_H
#define CT_CLI_HELP_H

#include "cli/subcommand.h"

void ct_help_overview(void);
void ct_help_subcommand(const struct ct_subcommand *subcommand);

/* The manual page's section on each subcommand, in roff. */
void ct_help_manual(void);

/*
 * What may follow `words`, the command line so far without the program's name and the word being
 * typed: a candidate a line, or the line "<files>". `option` says that this word starts with a
 * dash.
 */
void ct_help_complete(char **words, bool option);

/* Calls `visit` for each part of `text` between separators. */
void ct_help_split(const char *text, const char *separator,
                   void (*visit)(const char *part, size_t length, const void *context),
                   const void *context);

#endif
