/* The trace file that -o names: the sink for its format, writing into a ct_atomic_file. */
#ifndef CT_OUTPUT_OUTPUT_FILE_H
#define CT_OUTPUT_OUTPUT_FILE_H

#include "cli/subcommand.h"
#include "stream/sink.h"

struct ct_output_options {
    const char *path;
    const char *format; /* NULL to go by the path's extension */
    bool force;
};

/* The texts that list the formats. They are filled in from ct_formats before main() starts. */
extern char ct_output_help[], ct_format_help[], ct_format_choices[];

/* The rows of an option table that fill in a struct ct_output_options. */
/* clang-format off */
#define CT_OUTPUT_OPTIONS(options)                                                                 \
    {.name = "output", .letter = 'o', .kind = CT_OPTION_PATH, .target = &(options).path,           \
     .value = "FILE", .help = ct_output_help},                                                     \
    {.name = "format", .kind = CT_OPTION_TEXT, .target = &(options).format, .value = "FORMAT",     \
     .help = ct_format_help, .choices = ct_format_choices},                                        \
    {.name = "force", .letter = 'f', .target = &(options).force,                                   \
     .help = "overwrite the output if it exists"}
/* clang-format on */

struct ct_output_file;

/* A missing path or an unknown format is a usage error. See ct_atomic_file_open() for the rest. */
int ct_output_file_open(struct ct_output_file **output, const struct ct_output_options *options,
                        const struct ct_arguments *inputs, struct ct_error *error);

/* The sink takes one start and one stop. The output owns it. */
struct ct_sink *ct_output_file_sink(const struct ct_output_file *output);

/* The bytes written so far; the sink buffers some more until it is flushed. */
uint64_t ct_output_file_size(const struct ct_output_file *output);

/* Whether it goes to a temporary file until the commit, and not to a pipe, a device or stdout. */
bool ct_output_file_is_temporary(const struct ct_output_file *output);

/* Call it after the sink's stop. See ct_atomic_file_commit(). */
int ct_output_file_commit(struct ct_output_file *output, struct ct_error *error);

/* See ct_atomic_file_keep_partial(). */
bool ct_output_file_keep_partial(struct ct_output_file *output);

/* Removes the file unless it was committed or kept. NULL is harmless. */
void ct_output_file_close(struct ct_output_file *output);

#endif
