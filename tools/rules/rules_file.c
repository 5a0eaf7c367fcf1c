#include "rules/rules_file.h"

#include <stdio.h>
#include <string.h>

#include "base/typed_text.h"

#define FILE_MAX CT_MIB

/* Fills `text` with the file's, and a NUL. */
static int read_text(const char *path, char text[FILE_MAX + 1], struct ct_error *error)
{
    FILE *file = fopen(path, "re");

    if (!file)
        return CT_FAIL_ERRNO(error, "cannot open %s", path);

    const size_t length = fread(text, 1, FILE_MAX + 1, file);
    const int code = ferror(file) ? CT_FAIL_ERRNO(error, "cannot read %s", path) : 0;

    fclose(file);
    if (length > FILE_MAX || memchr(text, 0, length))
        return CT_FAIL(error, EINVAL, "%s is not text of at most 1 MiB, in UTF-8", path);
    text[length] = '\0';
    return code;
}

/* A name may hold a #, so a comment starts at the first one that follows a whole rule. */
static int parse_line(struct ct_rule *rule, struct ct_strview line, struct ct_error *error)
{
    const char *comparison = strpbrk(line.text, "<>=");
    size_t likely_length = line.length; /* for the error, if no part is a rule */

    for (size_t length = 0; length < line.length; length++) {
        if (line.text[length] != '#')
            continue;
        if (ct_rule_parse(rule, ct_strview_trim(line.text, length), CT_IGNORE_ERROR) == 0)
            return 0;
        if (comparison && line.text + length > comparison)
            likely_length = CT_MIN(likely_length, length);
    }
    return ct_rule_parse(rule, line, CT_IGNORE_ERROR) == 0
               ? 0
               : ct_rule_parse(rule, ct_strview_trim(line.text, likely_length), error);
}

int ct_rules_file_read(const char *path, void (*add)(const struct ct_rule *rule, void *context),
                       void *context, struct ct_error *error)
{
    static char text[FILE_MAX + 1];
    struct ct_line_reader lines = {.at = text};
    int code = read_text(path, text, error);

    if (code)
        return code;
    ct_typed_text_clean(text);
    for (struct ct_strview line; ct_line_reader_next(&lines, &line);) {
        struct ct_rule rule;

        if ((code = parse_line(&rule, line, error)) != 0)
            return CT_FAIL(error, -code, "%s, line %zu: %s", path, lines.number, error->text);
        add(&rule, context);
    }
    return 0;
}
