/* Chooses processes by the pids and name patterns on the command line. */
#pragma once

#include "cli/options.h"
#include "live/connection.h"

struct ct_process_filter_options {
    struct ct_arguments names, pids;
    bool all;
};

/* The rows of an option table that fill in `names` and `pids`. */
/* clang-format off */
#define CT_PROCESS_FILTER_OPTIONS(options)                                                         \
    {"name", 'n', CT_OPTION_LIST, &(options).names, "NAME",                                        \
     .help = "the processes of this name, in which * and ? match any text and any character; "     \
             "may be repeated, or be a list with commas"},                                         \
    {"pid", 'p', CT_OPTION_LIST, &(options).pids, "PID",                                           \
     .help = "the process with this id; may be repeated, or be a list with commas"}
/* clang-format on */

#define CT_PROCESS_HELP                                                                            \
    "PROCESS is a process id or a program's name, in which * and ? match any text and any "        \
    "character."

static inline bool ct_process_filter_options_given(const struct ct_process_filter_options *options)
{
    return options->all || options->names.count || options->pids.count;
}

struct ct_process_pattern {
    char *name; /* may have wildcards; NULL if the pattern is a pid */
    pid_t pid;
    bool matched;
};

/* A filter with no patterns matches every process. */
struct ct_process_filter {
    struct ct_process_pattern *patterns;
    size_t count, capacity;
};

/* An operand is a pid if it is a number, and otherwise a name. Free it after a failure too. */
int ct_process_filter_read(struct ct_process_filter *filter,
                           const struct ct_process_filter_options *options,
                           const struct ct_arguments *operands, struct ct_error *error);
void ct_process_filter_free(struct ct_process_filter *filter);

/* Also sets `matched` in each pattern that matches. */
bool ct_process_filter_matches(struct ct_process_filter *filter,
                               const struct ct_connection *connection);

/* Prints a line for each pattern that has never matched, and returns whether there was one. */
bool ct_process_filter_report_unmatched(const struct ct_process_filter *filter, bool as_warning);

/* Fails if the filter has a pid that no process has. */
int ct_process_filter_check_alive(const struct ct_process_filter *filter, struct ct_error *error);

/* Whether the filter has only pids, and all of those processes have ended. */
bool ct_process_filter_has_ended(const struct ct_process_filter *filter);

/* Whether it names any process by its id. */
bool ct_process_filter_has_pid(const struct ct_process_filter *filter);
