#include "cli/subcommand.h"

#include <string.h>

#include "cli/help.h"
#include "cli/options.h"
#include "cli/status.h"

static struct ct_subcommand *first;
static size_t after_dashes;

void ct_subcommand_register(struct ct_subcommand *subcommand)
{
    static const struct ct_option none = {0};
    struct ct_subcommand **link = &first;

    if (!subcommand->options)
        subcommand->options = &none;
    while (*link && strcmp((*link)->name, subcommand->name) < 0)
        link = &(*link)->next;
    subcommand->next = *link;
    *link = subcommand;
}

const struct ct_subcommand *ct_subcommands(void)
{
    return first;
}

const struct ct_subcommand *ct_subcommand_find(const char *name)
{
    const struct ct_subcommand *subcommand = first;

    while (subcommand && strcmp(subcommand->name, name) != 0)
        subcommand = subcommand->next;
    return subcommand;
}

size_t ct_operands_after_dashes(void)
{
    return after_dashes;
}

/* Help wins over everything else on the line, mistakes included. */
static bool wants_help(char **words)
{
    for (; *words && strcmp(*words, "--") != 0; words++)
        if (!strcmp(*words, "--help") || !strcmp(*words, "-h"))
            return true;
    return false;
}

static int run_with(const struct ct_subcommand *subcommand, const struct ct_arguments *operands)
{
    if (operands->count < subcommand->min_operands)
        return ct_cli_usage("too few arguments; usage: " CT_PROGRAM " %s %.*s", subcommand->name,
                            (int)strcspn(subcommand->usage, "\n"), subcommand->usage);
    if (operands->count > subcommand->max_operands)
        return ct_cli_usage("unexpected argument '%s'", operands->items[subcommand->max_operands]);
    return subcommand->run(operands);
}

int ct_subcommand_run(const struct ct_subcommand *subcommand, char **words)
{
    struct ct_arguments operands;
    struct ct_error error;

    if (wants_help(words)) {
        ct_help_subcommand(subcommand);
        return CT_EXIT_OK;
    }
    ct_cli_set_subcommand(subcommand->name);

    int code = ct_options_parse(subcommand, words, &operands, &after_dashes, &error);
    int status = code ? ct_cli_status(code, &error) : run_with(subcommand, &operands);

    ct_options_free(subcommand->options);
    return status;
}
