#include "output/output.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "cli/status.h"
#include "formats/chrome/chrome.h"
#include "formats/ctrace/ctrace.h"
#include "formats/perfetto/perfetto.h"
#include "output/atomic_file.h"
#include "sql/sink.h"

struct format {
    const char *name;
    const char *extensions[3];
    bool binary;
    struct ct_sink *(*into_stream)(struct ct_file *file);
    struct ct_sink *(*into_path)(const char *path);
};

static const struct format formats[] = {
    {"chrome", {".json"}, false, ct_chrome_sink, NULL},
    {"perfetto", {".pftrace", ".perfetto-trace"}, true, ct_perfetto_sink, NULL},
    {"ctrace", {".ctrace"}, true, ct_ctrace_sink, NULL},
    {"sqlite", {".sqlite", ".sqlite3", ".db"}, true, NULL, ct_sqlite_sink},
};

struct ct_output_file {
    struct ct_atomic_file target;
    struct ct_file *file;
    struct ct_sink *sink;
};

static bool is_chosen(const struct format *format, const struct ct_output_options *options)
{
    const char *extension = strrchr(options->path, '.');

    if (options->format)
        return strcmp(options->format, format->name) == 0;
    for (size_t i = 0; extension && i < CT_COUNT(format->extensions); i++)
        if (format->extensions[i] && strcasecmp(extension, format->extensions[i]) == 0)
            return true;
    return false;
}

static int make_sink(struct ct_output_file *output, const struct format *format,
                     struct ct_error *error)
{
    const struct ct_atomic_file *target = &output->target;

    if (format->binary && isatty(target->fd))
        return CT_FAIL_USAGE(error, "%s is a terminal, and the %s format is binary", target->name,
                             format->name);
    if (format->into_stream) {
        int code = ct_file_borrow(&output->file, target->fd, target->name, error);

        if (code)
            return code;
        output->sink = format->into_stream(output->file);
    } else if (*target->temporary) {
        output->sink = format->into_path(target->temporary);
    } else {
        return CT_FAIL_USAGE(error, "the %s format needs a regular file, which %s is not",
                             format->name, target->name);
    }
    return output->sink ? 0 : CT_FAIL_MEMORY(error);
}

int ct_output_file_open(struct ct_output_file **output, const struct ct_output_options *options,
                        const struct ct_arguments *inputs, struct ct_error *error)
{
    const struct format *format = NULL;

    if (!options->path)
        return CT_FAIL_USAGE(error, "no output given; name one with -o FILE");
    for (size_t i = 0; i < CT_COUNT(formats); i++)
        if (is_chosen(&formats[i], options))
            format = &formats[i];
    if (!format)
        return CT_FAIL_USAGE(error,
                             "cannot tell which format '%s' is to have: end its name with .json, "
                             ".pftrace, .ctrace or .sqlite, or give --format",
                             options->path);

    struct ct_output_file *made = ct_alloc(sizeof *made);

    if (!made)
        return CT_FAIL_MEMORY(error);

    int code = ct_atomic_file_open(&made->target, options->path, options->force, inputs, error);

    if (code == 0)
        code = make_sink(made, format, error);
    if (code == 0)
        *output = made;
    else
        ct_output_file_close(made);
    return code;
}

struct ct_sink *ct_output_file_sink(const struct ct_output_file *output)
{
    return output->sink;
}

uint64_t ct_output_file_size(const struct ct_output_file *output)
{
    struct stat status;

    if (output->file)
        return output->file->size;
    return fstat(output->target.fd, &status) == 0 ? (uint64_t)status.st_size : 0;
}

bool ct_output_file_is_hidden(const struct ct_output_file *output)
{
    return *output->target.temporary;
}

int ct_output_file_commit(struct ct_output_file *output, struct ct_error *error)
{
    ct_sink_close(output->sink);
    output->sink = NULL;
    return ct_atomic_file_commit(&output->target, error);
}

bool ct_output_file_keep_partial(struct ct_output_file *output)
{
    ct_sink_close(output->sink);
    output->sink = NULL;
    return ct_atomic_file_keep_partial(&output->target);
}

void ct_output_file_close(struct ct_output_file *output)
{
    if (!output)
        return;
    ct_sink_close(output->sink);
    ct_file_free(output->file);
    ct_atomic_file_close(&output->target);
    ct_free(output);
}
