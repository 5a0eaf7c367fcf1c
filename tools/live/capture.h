/* Records running processes, or a program that it starts, into a file: for `capture` and `run`. */
#pragma once

#include "live/process_filter.h"
#include "output/output_file.h"

struct ct_capture_options {
    struct ct_output_options output;
    struct ct_process_filter_options filter;
    uint64_t duration; /* or CT_NEVER */
    uint64_t max_size; /* or UINT64_MAX */
    bool verbose, split;
    bool is_temporary; /* the user is not told of the file */
};

struct ct_capture_result {
    int status;     /* to exit with: the program's, unless that is 0 */
    bool has_trace; /* the file is complete, and some process is in it */
};

/* `program` is its words, or NULL. A failure has been printed. */
struct ct_capture_result ct_capture(const struct ct_capture_options *options,
                                    const struct ct_arguments *processes, char **program);
