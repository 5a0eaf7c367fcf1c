/* getopt_long() is not used because it accepts abbreviations, which a new option could break. */
#include "cli/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/parse.h"
#include "cli/nearest.h"
#include "cli/status.h"
#include "cli/xalloc.h"

static const struct ct_option *find_by_name(const struct ct_option *option, const char *name,
                                            size_t length)
{
    for (; option->name; option++)
        if (strlen(option->name) == length && memcmp(option->name, name, length) == 0)
            return option;
    return NULL;
}

static const struct ct_option *find_by_letter(const struct ct_option *option, char letter)
{
    for (; option->name; option++)
        if (letter && option->letter == letter)
            return option;
    return NULL;
}

/* Skips the leading letters that are options without a value. */
static const char *skip_flags(const struct ct_option *options, const char *letters)
{
    const struct ct_option *option;

    while ((option = find_by_letter(options, *letters)) && option->kind == CT_OPTION_FLAG)
        letters++;
    return letters;
}

const struct ct_option *ct_option_awaiting_value(const struct ct_option *options, const char *word)
{
    if (word[0] != '-')
        return NULL;
    if (word[1] != '-') {
        const char *rest = skip_flags(options, word + 1);

        return strlen(rest) == 1 ? find_by_letter(options, *rest) : NULL;
    }

    const struct ct_option *option = find_by_name(options, word + 2, strlen(word + 2));

    return option && option->kind != CT_OPTION_FLAG ? option : NULL;
}

static bool parse_trace_time(const char *text, struct ct_trace_time *time)
{
    struct ct_trace_time parsed = {.given = true, .absolute = *text == '@'};
    struct ct_strview word = ct_strview(text + parsed.absolute);

    if (!ct_parse_duration(word, &parsed.ns) &&
        !(parsed.absolute && ct_parse_count(word, &parsed.ns)))
        return false;
    *time = parsed;
    return true;
}

static bool parse_seconds(const char *text, uint64_t *ns)
{
    char with_unit[64];

    return ct_parse_duration(ct_strview(text), ns) ||
           (strspn(text, "0123456789.") == strlen(text) &&
            snprintf(with_unit, sizeof with_unit, "%ss", text) < (int)sizeof with_unit &&
            ct_parse_duration(ct_strview(with_unit), ns));
}

static bool is_a_choice(const char *choices, const char *value)
{
    for (struct ct_strview rest = ct_strview(choices); rest.length;) {
        struct ct_strview choice = ct_strview_split(&rest, ' ');

        if (choice.length == strlen(value) && memcmp(choice.text, value, choice.length) == 0)
            return true;
    }
    return false;
}

static void append(struct ct_arguments *list, char *value)
{
    list->items = ct_allocated(reallocarray(list->items, list->count + 1, sizeof *list->items));
    list->items[list->count++] = value;
}

/* Returns NULL, or for a bad value a description of what the option takes. */
static const char *parse_value(const struct ct_option *option, char *value)
{
    void *target = option->target;

    switch (option->kind) {
    case CT_OPTION_COUNT:
        return ct_parse_count(ct_strview(value), target) ? NULL : "a whole number";
    case CT_OPTION_SIZE:
        return ct_parse_size(ct_strview(value), target) ? NULL : "a size such as 64M";
    case CT_OPTION_SECONDS:
        return parse_seconds(value, target) ? NULL : "seconds, or a time such as 500ms";
    case CT_OPTION_TIME:
        return parse_trace_time(value, target)
                   ? NULL
                   : "a time from the trace's start such as 1.5s, or on its clock such as @8641.5s";
    case CT_OPTION_LIST:
        append(target, value);
        return NULL;
    default:
        *(const char **)target = value;
        return *value || option->kind == CT_OPTION_TEXT ? NULL : "a file name";
    }
}

static int set_option(const struct ct_option *option, char *value, struct ct_error *error)
{
    if (option->kind == CT_OPTION_FLAG) {
        *(bool *)option->target = true;
        return value ? CT_FAIL_USAGE(error, "--%s takes no value", option->name) : 0;
    }
    if (!value)
        return CT_FAIL_USAGE(error, "--%s needs a value: %s", option->name, option->value);
    if (option->choices && !is_a_choice(option->choices, value))
        return CT_FAIL_USAGE(error, "--%s cannot be '%s'; it takes one of: %s", option->name, value,
                             option->choices);

    const char *wanted = parse_value(option, value);

    if (wanted)
        return CT_FAIL_USAGE(error, "--%s cannot be '%s'; it takes %s", option->name, value,
                             wanted);
    return 0;
}

static int unknown_option(const struct ct_option *options, const char *word, struct ct_error *error)
{
    char name[64];
    const char *bare = word + strspn(word, "-");
    struct ct_nearest nearest = {.wanted = name};

    snprintf(name, sizeof name, "%.*s", (int)strcspn(bare, "="), bare);
    for (; options->name; options++)
        ct_nearest_offer(&nearest, options->name);
    if (ct_nearest_is_close(&nearest))
        return CT_FAIL_USAGE(error, "unknown option '%s'; did you mean --%s?", word, nearest.best);
    return CT_FAIL_USAGE(error, "unknown option '%s'", word);
}

static int parse_long(const struct ct_option *options, char *word, char *next,
                      struct ct_error *error)
{
    char *name = word + 2;
    size_t length = strcspn(name, "=");
    const struct ct_option *option = find_by_name(options, name, length);

    if (!option)
        return unknown_option(options, word, error);
    return set_option(option, name[length] ? name + length + 1 : next, error);
}

static int parse_letters(const struct ct_option *options, char *word, char *next,
                         struct ct_error *error)
{
    /* Take "-from" for a mistyped --from, and not for -f -r -o m. */
    if (word[2] && find_by_name(options, word + 1, strcspn(word + 1, "=")))
        return unknown_option(options, word, error);
    for (char *at = word + 1; *at; at++) {
        const struct ct_option *option = find_by_letter(options, *at);

        if (!option)
            return unknown_option(options, word, error);
        if (option->kind != CT_OPTION_FLAG)
            return set_option(option, at[1] ? at + 1 : next, error);
        set_option(option, NULL, error);
    }
    return 0;
}

static bool is_operand(const struct ct_option *options, bool dashed_operands, const char *word)
{
    if (word[0] != '-' || !word[1])
        return true;
    return dashed_operands && word[1] != '-' && *skip_flags(options, word + 1) &&
           !ct_option_awaiting_value(options, word);
}

int ct_options_parse(const struct ct_option *options, bool dashed_operands, char **words,
                     struct ct_arguments *operands, struct ct_error *error)
{
    bool options_ended = false;

    *operands = (struct ct_arguments){.items = words};
    for (char **at = words; *at;) {
        char *word = *at++;
        int code = 0;

        if (options_ended || is_operand(options, dashed_operands, word)) {
            words[operands->count++] = word;
            operands->after_dashes += options_ended;
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else {
            char *next = *at && ct_option_awaiting_value(options, word) ? *at++ : NULL;

            code = (word[1] == '-' ? parse_long : parse_letters)(options, word, next, error);
        }
        if (code)
            return code;
    }
    words[operands->count] = NULL;
    return 0;
}
