#include "cli/help.h"

#include <stdio.h>
#include <string.h>

#include "cli/program_name.h"

#define WIDTH 80
#define HELP_COLUMN 24

struct ct_strview ct_help_split(const char **rest, const char *separator)
{
    const char *start = *rest;
    const char *end = strstr(start, separator);

    *rest = end && end[strlen(separator)] ? end + strlen(separator) : NULL;
    return (struct ct_strview){start, end ? (size_t)(end - start) : strlen(start)};
}

/* Breaks the text into lines that start at the column `indent`, where the cursor already is. */
static void print_wrapped(struct ct_strview text, int indent)
{
    const char *at = text.text, *end = text.text + text.length;
    int column = indent;

    while (at < end) {
        int length = (int)CT_MIN(strcspn(at, " \n"), (size_t)(end - at));

        if (column > indent && column + 1 + length > WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        column += printf("%s%.*s", column > indent ? " " : "", length, at);
        at += length;
        at += strspn(at, " \n");
    }
    putchar('\n');
}

static void print_option(const struct ct_option *option)
{
    int column = option->letter ? printf("  -%c, ", option->letter) : printf("      ");

    column += printf("--%s", option->name);
    if (option->kind != CT_OPTION_FLAG)
        column += printf(" %s", option->value);
    if (column + 2 > HELP_COLUMN) {
        putchar('\n');
        column = 0;
    }
    printf("%*s", HELP_COLUMN - column, "");
    print_wrapped(ct_strview(option->help), HELP_COLUMN);
}

void ct_help_subcommand(const struct ct_subcommand *subcommand)
{
    for (const char *rest = subcommand->usage; rest;) {
        const char *label = rest == subcommand->usage ? "Usage:" : "   or:";
        struct ct_strview form = ct_help_split(&rest, "\n");

        printf("%s " CT_PROGRAM " %s %.*s\n", label, subcommand->name, CT_STRVIEW_FORMAT(form));
    }
    for (const char *rest = subcommand->description; rest;) {
        struct ct_strview paragraph = ct_help_split(&rest, "\n\n");

        putchar('\n');
        if (*paragraph.text == ' ')
            printf("%.*s\n", CT_STRVIEW_FORMAT(paragraph));
        else
            print_wrapped(paragraph, 0);
    }
    puts("\nOptions:");
    for (const struct ct_option *option = subcommand->options; option->name; option++)
        print_option(option);
    print_option(&(struct ct_option){.name = "help", .letter = 'h', .help = "show this help"});
    if (subcommand->examples)
        puts("\nExamples:");
    for (const char *rest = subcommand->examples; rest;) {
        struct ct_strview example = ct_help_split(&rest, "\n");

        printf("  %.*s\n", CT_STRVIEW_FORMAT(example));
    }
}

void ct_help_overview(void)
{
    puts("Usage: " CT_PROGRAM " COMMAND [ARGUMENT]...\n\n"
         "Works with the traces of real-time programs.\n\n"
         "Commands:");
    for (const struct ct_subcommand *each = ct_subcommands(); each; each = each->next)
        print_wrapped(ct_strview(each->summary), printf("  %-11s ", each->name));
    puts("\nOptions:\n"
         "  -h, --help     show this help\n"
         "  -V, --version  show the version\n\n"
         "'" CT_PROGRAM " COMMAND --help' describes a command; 'man " CT_PROGRAM "', all of them.");
}
