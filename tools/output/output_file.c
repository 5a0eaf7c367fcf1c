#include "output/output_file.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/status.h"
#include "formats/formats.h"
#include "sql/sink.h"

#define TEXT_SIZE 256

char ct_output_help[TEXT_SIZE] = "write FILE, in the format that its name ends with: ";
char ct_format_help[TEXT_SIZE] = "whatever the name, write ";
char ct_format_choices[TEXT_SIZE];
static char extensions[TEXT_SIZE];

static void append(char text[TEXT_SIZE], const char *first, const char *second)
{
    size_t length = strlen(text);

    snprintf(text + length, TEXT_SIZE - length, "%s%s", first, second);
}

__attribute__((constructor)) static void list_formats(void)
{
    for (const struct ct_format *format = ct_formats; format->name; format++) {
        const char *separator = format == ct_formats ? "" : format[1].name ? ", " : " or ";

        append(extensions, separator, format->extensions[0]);
        append(ct_format_help, separator, format->name);
        append(ct_format_choices, *separator ? " " : "", format->name);
    }
    append(ct_output_help, extensions, "; - is standard output");
}

static int make_sink(struct ct_output_file *output, const struct ct_format *format,
                     struct ct_error *error)
{
    const struct ct_atomic_file *target = &output->target;

    if (format->binary && isatty(target->fd))
        return CT_FAIL_USAGE(error, "%s is a terminal, and the %s format is binary", target->name,
                             format->name);
    if (format->new_sink) {
        int code = ct_file_borrow(&output->file, target->fd, target->name, error);

        if (code)
            return code;
        output->sink = format->new_sink(output->file);
    } else if (*target->temporary) {
        output->sink = ct_sqlite_sink(target->temporary);
    } else {
        return CT_FAIL_USAGE(error, "the %s format needs a regular file, which %s is not",
                             format->name, target->name);
    }
    return output->sink ? 0 : CT_FAIL_MEMORY(error);
}

int ct_output_file_open(struct ct_output_file *output, const struct ct_output_options *options,
                        const struct ct_arguments *inputs, struct ct_error *error)
{
    *output = (struct ct_output_file){.target.fd = -1};
    if (!options->path)
        return CT_FAIL_USAGE(error, "no output given; name one with -o FILE");

    struct ct_strview path = {options->path, strlen(options->path)};
    const struct ct_format *format =
        options->format ? ct_format_named(ct_strview(options->format)) : ct_format_of_path(path);

    if (!format)
        return CT_FAIL_USAGE(error,
                             "cannot tell which format '%s' is to have: end its name with %s, or "
                             "give --format",
                             options->path, extensions);

    int code = ct_atomic_file_open(&output->target, options->path, options->force, inputs, error);
    return code ? code : make_sink(output, format, error);
}

uint64_t ct_output_file_size(const struct ct_output_file *output)
{
    struct stat status;

    if (output->file)
        return output->file->size;
    return fstat(output->target.fd, &status) == 0 ? (uint64_t)status.st_size : 0;
}

void ct_output_file_close(struct ct_output_file *output)
{
    ct_sink_close(output->sink);
    ct_file_free(output->file);
    ct_atomic_file_close(&output->target);
}
