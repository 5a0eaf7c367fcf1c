/* A trace file that the command writes: the library's own sink for its format, into a draft. */
#ifndef CT_OUTPUT_OUTPUT_H
#define CT_OUTPUT_OUTPUT_H

#include "cli/subcommand.h"
#include "stream/sink.h"

struct ct_output_options {
    const char *path;
    const char *format; /* NULL to go by the path's extension */
    bool force;
};

/* The rows of an option table that fill in a struct ct_output_options. */
/* clang-format off */
#define CT_OUTPUT_OPTIONS(options)                                                                 \
    {.name = "output", .letter = 'o', .kind = CT_OPTION_PATH, .target = &(options).path,           \
     .value = "FILE", .help = "write FILE, in the format that its name ends with: .json, "         \
                              ".pftrace, .ctrace or .sqlite; - is standard output"},               \
    {.name = "format", .kind = CT_OPTION_TEXT, .target = &(options).format, .value = "FORMAT",     \
     .help = "whatever the name, write chrome, perfetto, ctrace or sqlite",                        \
     .choices = "chrome perfetto ctrace sqlite"},                                                  \
    {.name = "force", .letter = 'f', .target = &(options).force,                                   \
     .help = "overwrite the output if it exists"}
/* clang-format on */

struct ct_output_file;

/* A missing path or an unknown format is a usage error. See ct_atomic_file_open() for the rest. */
int ct_output_file_open(struct ct_output_file **output, const struct ct_output_options *options,
                        const struct ct_arguments *inputs, struct ct_error *error);

/* It takes one window, and stays the output's. */
struct ct_sink *ct_output_file_sink(const struct ct_output_file *output);

/* The bytes written so far; the sink holds back some more until it is flushed. */
uint64_t ct_output_file_size(const struct ct_output_file *output);

/* Whether nobody sees any of it until it is committed: it is no pipe or device. */
bool ct_output_file_is_hidden(const struct ct_output_file *output);

/* After the sink's stop: gives the file its name. */
int ct_output_file_commit(struct ct_output_file *output, struct ct_error *error);

/* See ct_atomic_file_keep_partial(). */
bool ct_output_file_keep_partial(struct ct_output_file *output);

/* Leaves nothing behind unless it was committed. NULL is harmless. */
void ct_output_file_close(struct ct_output_file *output);

#endif
