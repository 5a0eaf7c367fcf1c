/* Prints the manual page's section on each subcommand. man/generate.sh puts it into the page. */
#include <stdio.h>
#include <string.h>

#include "cli/help.h"
#include "cli/program_name.h"

/*
 * Prints `text` between two pieces of roff. Dashes and quotes are escaped so that they can be
 * copied into a shell, and a dot that starts a line so that roff does not take it for a request.
 */
static void print_escaped(const char *before, struct ct_strview text, const char *after)
{
    static const char special[] = "\\-'`~^";
    static const char *const escapes[] = {"\\e", "\\-", "\\(aq", "\\(ga", "\\(ti", "\\(ha"};

    fputs(before, stdout);
    for (const char *at = text.text; at < text.text + text.length; at++) {
        const char *found = strchr(special, *at);

        if (*at == '.' && (at == text.text || at[-1] == '\n'))
            fputs("\\&", stdout);
        if (found)
            fputs(escapes[found - special], stdout);
        else
            putchar(*at);
    }
    fputs(after, stdout);
}

static void print_paragraph(struct ct_strview text, bool verbatim)
{
    print_escaped(verbatim ? ".PP\n.EX\n" : ".PP\n", text, verbatim ? "\n.EE\n" : "\n");
}

static void print_option(const struct ct_option *option)
{
    puts(".TP");
    if (option->letter)
        printf("\\fB\\-%c\\fR, ", option->letter);
    print_escaped("\\fB\\-\\-", ct_strview(option->name), "");
    if (option->kind != CT_OPTION_FLAG)
        print_escaped(" \\fI", ct_strview(option->value), "");
    print_escaped("\\fR\n", ct_strview(option->help), "\n");
}

void ct_help_manual(void)
{
    for (const struct ct_subcommand *each = ct_subcommands(); each; each = each->next) {
        printf(".SS %s\n", each->name);
        for (const char *rest = each->usage; rest;) {
            print_escaped("\\fB", ct_strview(CT_PROGRAM), " ");
            fputs(each->name, stdout);
            print_escaped("\\fR ", ct_help_split(&rest, "\n"), "\n.br\n");
        }
        for (const char *rest = each->description; rest;) {
            struct ct_strview paragraph = ct_help_split(&rest, "\n\n");

            print_paragraph(paragraph, *paragraph.text == ' ');
        }
        for (const struct ct_option *option = each->options; option->name; option++)
            print_option(option);
        if (each->examples)
            print_paragraph(ct_strview(each->examples), true);
    }
}
