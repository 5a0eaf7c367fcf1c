#include "cli/subcommand.h"

#include <string.h>

static struct ct_subcommand *first;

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
