/* The table of trace file formats, for CACTUS_TRACE_OUTPUT and the command's -o alike. */
#pragma once

#include "base/file.h"
#include "base/strview.h"
#include "stream/sink.h"

struct ct_format {
    const char *name;
    const char *extensions[3]; /* the usual one first; none for a directory */
    bool binary;
    /* Gives NULL if memory is short. Not set for SQLite, whose sink only the command has. */
    struct ct_sink *(*new_sink)(struct ct_file *file);
    bool is_directory; /* a trace is a directory of files; see base/trace_directory.h */
};

/* One with no name ends them. */
extern const struct ct_format ct_formats[];

/* The series of files, or of directories, for the format's sink to write; see ct_file_new(). */
int ct_format_new_file(const struct ct_format *format, struct ct_file **file, const char *pattern,
                       struct ct_error *error);

/* Each ignores letter case, and gives NULL if there is none. */
const struct ct_format *ct_format_named(struct ct_strview name);
const struct ct_format *ct_format_of_path(struct ct_strview path);
