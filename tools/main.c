/* The cactus-trace command: finds the subcommand, and runs it. */
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "cli/help.h"
#include "cli/nearest.h"
#include "cli/progress.h"
#include "cli/status.h"
#include "stream/flow_matcher.h"

static int unknown_command(const char *word)
{
    struct ct_nearest nearest = {.wanted = word};

    if (*word == '-')
        return ct_cli_usage("unknown option '%s'; a command comes first", word);
    for (const struct ct_subcommand *each = ct_subcommands(); each; each = each->next)
        ct_nearest_offer(&nearest, each->name);
    if (ct_nearest_is_close(&nearest))
        return ct_cli_usage("unknown command '%s'; did you mean %s?", word, nearest.best);
    return ct_cli_usage("unknown command '%s'", word);
}

static int help(const char *name)
{
    const struct ct_subcommand *subcommand = name ? ct_subcommand_find(name) : NULL;

    if (subcommand)
        ct_help_subcommand(subcommand);
    else if (name && *name != '-' && strcmp(name, "help") != 0)
        return unknown_command(name);
    else
        ct_help_overview();
    return CT_EXIT_OK;
}

/* --help overrides everything else on the line, even mistakes. */
static bool wants_help(char **words)
{
    for (; *words && strcmp(*words, "--") != 0; words++)
        if (!strcmp(*words, "--help") || !strcmp(*words, "-h"))
            return true;
    return false;
}

static int parse_and_run(const struct ct_subcommand *subcommand, char **words,
                         struct ct_error *error)
{
    struct ct_arguments operands;
    int code =
        ct_options_parse(subcommand->options, subcommand->dashed_operands, words, &operands, error);

    ct_cli_set_subcommand(subcommand->name, subcommand->error_status);
    if (code)
        return code;
    if (operands.count < subcommand->min_operands)
        return ct_cli_usage("too few arguments; usage: " CT_PROGRAM " %s %.*s", subcommand->name,
                            (int)strcspn(subcommand->usage, "\n"), subcommand->usage);
    if (operands.count > subcommand->max_operands)
        return ct_cli_usage("unexpected argument '%s'", operands.items[subcommand->max_operands]);
    return subcommand->run(&operands, error);
}

static int dispatch(char **words)
{
    const char *first = *words++;

    if (!first)
        return ct_cli_usage("no command given");

    const struct ct_subcommand *subcommand = ct_subcommand_find(first);
    struct ct_error error;

    if (subcommand && wants_help(words))
        return help(first);
    if (subcommand)
        return ct_cli_status(parse_and_run(subcommand, words, &error), &error);
    if (!strcmp(first, "--help") || !strcmp(first, "-h") || !strcmp(first, "help"))
        return help(*words);
    if (!strcmp(first, "--version") || !strcmp(first, "-V"))
        puts(CT_PROGRAM " " CT_VERSION);
    else if (!strcmp(first, "--internal-manual"))
        ct_help_manual();
    else if (!strcmp(first, "--internal-complete") && *words)
        ct_help_complete(words + 1, **words == '-');
    else
        return unknown_command(first);
    return CT_EXIT_OK;
}

static void print_library_message(const char *message, void *context)
{
    (void)context;
    ct_cli_note("%s", message);
}

/*
 * With SIGXFSZ caught, a write past `ulimit -f` fails with EFBIG and does not kill the command.
 * SIG_IGN would do that too, but the programs that the command starts would inherit it.
 */
static void on_file_size_limit(int number)
{
    (void)number;
}

int main(int count, char **arguments)
{
    ct_ended_flows_in_sinks = CT_ENDED_FLOWS_MAX;
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = on_file_size_limit}, NULL);
    ct_message_redirect(print_library_message, NULL);

    int status = dispatch(arguments + (count > 0));

    ct_progress_hide();
    return ct_cli_close_stdout(status);
}
