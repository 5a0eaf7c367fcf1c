/* The part of the manual page that the build takes from the subcommands themselves. */
#include <stdio.h>
#include <string.h>

#include "cli/help.h"
#include "cli/status.h"

/* Dashes and quotes must survive a copy into the shell, and no line may pass for a request. */
static void print_text(const char *text, size_t length)
{
    static const char special[] = "\\-'`~^";
    static const char *const escapes[] = {"\\e", "\\-", "\\(aq", "\\(ga", "\\(ti", "\\(ha"};

    for (size_t i = 0; i < length; i++) {
        const char *found = strchr(special, text[i]);

        if (text[i] == '.' && (i == 0 || text[i - 1] == '\n'))
            fputs("\\&", stdout);
        if (found)
            fputs(escapes[found - special], stdout);
        else
            putchar(text[i]);
    }
}

static void print_line(const char *text, size_t length)
{
    print_text(text, length);
    putchar('\n');
}

static void print_verbatim(const char *text, size_t length)
{
    puts(".EX");
    print_line(text, length);
    puts(".EE");
}

static void print_form(const char *text, size_t length, const void *name)
{
    fputs("\\fB", stdout);
    print_text(CT_PROGRAM, strlen(CT_PROGRAM));
    printf(" %s\\fR ", (const char *)name);
    print_line(text, length);
    puts(".br");
}

static void print_paragraph(const char *text, size_t length, const void *context)
{
    (void)context;
    puts(".PP");
    (*text == ' ' ? print_verbatim : print_line)(text, length);
}

static void print_option(const struct ct_option *option)
{
    puts(".TP");
    if (option->letter)
        printf("\\fB\\-%c\\fR, ", option->letter);
    fputs("\\fB\\-\\-", stdout);
    print_text(option->name, strlen(option->name));
    if (option->kind != CT_OPTION_FLAG) {
        fputs(" \\fI", stdout);
        print_text(option->value, strlen(option->value));
    }
    puts("\\fR");
    print_line(option->help, strlen(option->help));
}

void ct_help_manual(void)
{
    for (const struct ct_subcommand *each = ct_subcommands(); each; each = each->next) {
        printf(".SS %s\n", each->name);
        ct_help_split(each->usage, "\n", print_form, each->name);
        ct_help_split(each->description, "\n\n", print_paragraph, NULL);
        for (const struct ct_option *option = each->options; option->name; option++)
            print_option(option);
        if (each->examples) {
            puts(".PP");
            print_verbatim(each->examples, strlen(each->examples));
        }
    }
}
