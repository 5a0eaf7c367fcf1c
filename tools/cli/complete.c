/* The shell's completion script asks the command itself, so the two cannot disagree. */
#include <stdio.h>
#include <string.h>

#include "cli/help.h"
#include "cli/options.h"

#define FILES "<files>"

static void print_choice(const char *text, size_t length, const void *context)
{
    (void)context;
    printf("%.*s\n", (int)length, text);
}

static void complete_arguments(const struct ct_subcommand *subcommand, char **words, bool option)
{
    const struct ct_option *awaiting = NULL;

    for (; *words; words++) {
        if (!awaiting && strcmp(*words, "--") == 0) {
            puts(FILES);
            return;
        }
        /* Bash makes three words of --name=value. */
        if (strcmp(*words, "=") != 0)
            awaiting = awaiting ? NULL : ct_option_awaiting_value(subcommand->options, *words);
    }
    if (awaiting) {
        ct_help_split(awaiting->kind == CT_OPTION_PATH ? FILES : awaiting->choices, " ",
                      print_choice, NULL);
    } else if (option || subcommand->max_operands == 0) {
        for (const struct ct_option *each = subcommand->options; each->name; each++)
            printf("--%s\n", each->name);
        puts("--help");
    } else if (subcommand->suggest) {
        subcommand->suggest();
    } else {
        puts(FILES);
    }
}

void ct_help_complete(char **words, bool option)
{
    const struct ct_subcommand *subcommand = *words ? ct_subcommand_find(*words) : NULL;

    if (subcommand) {
        complete_arguments(subcommand, words + 1, option);
    } else if (!*words && option) {
        puts("--help\n--version");
    } else if (!*words || (strcmp(*words, "help") == 0 && !words[1])) {
        for (subcommand = ct_subcommands(); subcommand; subcommand = subcommand->next)
            puts(subcommand->name);
    }
}
