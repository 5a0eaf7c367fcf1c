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

        if (!format->is_directory)
            append(extensions, separator, format->extensions[0]);
        append(ct_format_help, separator, format->name);
        append(ct_format_choices, *separator ? " " : "", format->name);
    }
    append(ct_output_help, extensions,
           "; - is standard output, and ctf:DIR is a CTF trace in the directory DIR");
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

/* If the path has the form "ctf:DIR", returns that format and leaves DIR in `*path`. Else NULL. */
static const struct ct_format *take_directory_format(const char **path)
{
    const char *colon = strchr(*path, ':');
    const struct ct_format *format =
        colon ? ct_format_named(ct_strview_trim(*path, (size_t)(colon - *path))) : NULL;

    if (!format || !format->is_directory)
        return NULL;
    *path = colon + 1 + strspn(colon + 1, " ");
    return format;
}

int ct_output_file_open(struct ct_output_file *output, const struct ct_output_options *options,
                        const struct ct_arguments *inputs, struct ct_error *error)
{
    *output = (struct ct_output_file){.target.fd = -1};
    if (!options->path)
        return CT_FAIL_USAGE(error, "no output given; name one with -o FILE");

    const char *path = options->path;
    const struct ct_format *prefix = take_directory_format(&path);
    const struct ct_format *format =
        prefix ? prefix : ct_format_of_path((struct ct_strview){path, strlen(path)});

    if (options->format)
        format = ct_format_named(ct_strview(options->format));
    if (!format)
        return CT_FAIL_USAGE(error,
                             "cannot tell which format '%s' is to have: end its name with %s, or "
                             "give --format",
                             options->path, extensions);
    if (prefix && format != prefix)
        return CT_FAIL_USAGE(error, "'%s' names the format %s, but --format is %s", options->path,
                             prefix->name, format->name);
    if (format->is_directory && (!*path || strcmp(path, "-") == 0))
        return CT_FAIL_USAGE(error, "the %s format needs a directory's name, as in -o %s:trace",
                             format->name, format->name);

    const int code =
        format->is_directory
            ? ct_atomic_file_open_directory(&output->target, path, options->force, error)
            : ct_atomic_file_open(&output->target, path, options->force, inputs, error);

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
