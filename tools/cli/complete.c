/* Answers completion/cactus-trace.bash, which asks the command what may be typed next. */
#include <stdio.h>
#include <string.h>

#include "cli/help.h"

#define FILES "<files>"

static void complete_arguments(const struct ct_subcommand *subcommand, char **words, bool is_option)
{
    const struct ct_option *awaiting = NULL;

    for (; *words; words++) {
        if (!awaiting && strcmp(*words, "--") == 0) {
            puts(FILES);
            return;
        }
        /* Bash splits --name=value into three words. */
        if (strcmp(*words, "=") != 0)
            awaiting = awaiting ? NULL : ct_option_awaiting_value(subcommand->options, *words);
    }
    if (awaiting) {
        const char *rest = awaiting->kind == CT_OPTION_PATH ? FILES : awaiting->choices;

        while (rest) {
            struct ct_strview choice = ct_help_split(&rest, " ");

            printf("%.*s\n", CT_STRVIEW_FORMAT(choice));
        }
    } else if (is_option || subcommand->max_operands == 0) {
        for (const struct ct_option *each = subcommand->options; each->name; each++)
            printf("--%s\n", each->name);
        puts("--help");
    } else if (subcommand->suggest) {
        subcommand->suggest();
    } else {
        puts(FILES);
    }
}

void ct_help_complete(char **words, bool is_option)
{
    const struct ct_subcommand *subcommand = *words ? ct_subcommand_find(*words) : NULL;

    if (subcommand) {
        complete_arguments(subcommand, words + 1, is_option);
    } else if (!*words && is_option) {
        puts("--help\n--version");
    } else if (!*words || (strcmp(*words, "help") == 0 && !words[1])) {
        for (subcommand = ct_subcommands(); subcommand; subcommand = subcommand->next)
            puts(subcommand->name);
    }
}
