/* The trace file that -o names: the sink for its format, writing into a ct_atomic_file. */
#pragma once

#include "cli/options.h"
#include "output/atomic_file.h"
#include "stream/sink.h"

struct ct_output_options {
    const char *path;
    const char *format; /* NULL to go by the path's extension, or its prefix "ctf:" */
    bool force;
};

/* The texts that list the formats. They are filled in from ct_formats before main() starts. */
extern char ct_output_help[], ct_format_help[], ct_format_choices[];

/* The rows of an option table that fill in a struct ct_output_options. */
/* clang-format off */
#define CT_OUTPUT_OPTIONS(options)                                                                 \
    {"output", 'o', CT_OPTION_PATH, &(options).path, "FILE", .help = ct_output_help},              \
    {"format", 0, CT_OPTION_TEXT, &(options).format, "FORMAT",                                     \
     .help = ct_format_help, .choices = ct_format_choices},                                        \
    CT_FORCE_OPTION((options).force)
/* clang-format on */

struct ct_output_file {
    struct ct_sink *sink; /* takes one start and one stop */

    /*
     * Commit it after the sink's stop, with the sink still open: NFS reports a failed write only to
     * the first close(), and SQLite would ignore it. A stopped sink holds no lock and no data.
     */
    struct ct_atomic_file target;
    struct ct_file *file; /* NULL for SQLite, which opens the temporary file by its path */
};

/*
 * A missing path or an unknown format is a usage error; see ct_atomic_file_open() for the rest.
 * Close it after a failure too.
 */
int ct_output_file_open(struct ct_output_file *output, const struct ct_output_options *options,
                        const struct ct_arguments *inputs, struct ct_error *error);

/* The bytes written so far; the sink buffers some more until it is flushed. */
uint64_t ct_output_file_size(const struct ct_output_file *output);

/* Removes the file unless it was committed or kept. */
void ct_output_file_close(struct ct_output_file *output);
