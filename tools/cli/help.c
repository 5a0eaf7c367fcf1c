#include "cli/help.h"

#include <stdio.h>
#include <string.h>

#include "cli/status.h"

#define WIDTH 80
#define HELP_COLUMN 24

void ct_help_split(const char *text, const char *separator,
                   void (*visit)(const char *part, size_t length, const void *context),
                   const void *context)
{
    while (text && *text) {
        const char *end = strstr(text, separator);

        visit(text, end ? (size_t)(end - text) : strlen(text), context);
        text = end ? end + strlen(separator) : NULL;
    }
}

/* Fills lines from the column `indent` on, where the cursor already is. */
static void fill(const char *text, size_t length, int indent)
{
    const char *end = text + length;
    int column = indent;

    while (text < end) {
        int word = (int)CT_MIN(strcspn(text, " \n"), (size_t)(end - text));

        if (column > indent && column + 1 + word > WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        column += printf("%s%.*s", column > indent ? " " : "", word, text);
        text += word;
        text += strspn(text, " \n");
    }
    putchar('\n');
}

static void print_paragraph(const char *text, size_t length, const void *context)
{
    (void)context;
    putchar('\n');
    if (*text == ' ')
        printf("%.*s\n", (int)length, text);
    else
        fill(text, length, 0);
}

static void print_form(const char *text, size_t length, const void *context)
{
    const struct ct_subcommand *subcommand = context;

    printf("%s " CT_PROGRAM " %s %.*s\n",
           text == subcommand->usage ? "Usage:" : "   or:", subcommand->name, (int)length, text);
}

static void print_example(const char *text, size_t length, const void *context)
{
    (void)context;
    printf("  %.*s\n", (int)length, text);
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
    fill(option->help, strlen(option->help), HELP_COLUMN);
}

void ct_help_subcommand(const struct ct_subcommand *subcommand)
{
    ct_help_split(subcommand->usage, "\n", print_form, subcommand);
    ct_help_split(subcommand->description, "\n\n", print_paragraph, NULL);
    puts("\nOptions:");
    for (const struct ct_option *option = subcommand->options; option->name; option++)
        print_option(option);
    print_option(&(struct ct_option){.name = "help", .letter = 'h', .help = "show this help"});
    if (subcommand->examples)
        puts("\nExamples:");
    ct_help_split(subcommand->examples, "\n", print_example, NULL);
}

void ct_help_overview(void)
{
    puts("Usage: " CT_PROGRAM " COMMAND [ARGUMENT]...\n\n"
         "Works with the traces of real-time programs.\n\n"
         "Commands:");
    for (const struct ct_subcommand *each = ct_subcommands(); each; each = each->next)
        fill(each->summary, strlen(each->summary), printf("  %-11s ", each->name));
    puts("\nOptions:\n"
         "  -h, --help     show this help\n"
         "  -V, --version  show the version\n\n"
         "'" CT_PROGRAM " COMMAND --help' describes a command; 'man " CT_PROGRAM "', all of them.");
}
