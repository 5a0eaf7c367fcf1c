/* Which processes the command line means. */
#ifndef CT_LIVE_PROCESS_FILTER_H
#define CT_LIVE_PROCESS_FILTER_H

#include "base/parse.h"
#include "cli/subcommand.h"
#include "live/connection.h"

struct ct_process_filter_options {
    struct ct_arguments names, pids;
    bool all;
};

/* The rows of an option table that fill in a struct ct_process_filter_options. */
/* clang-format off */
#define CT_PROCESS_FILTER_OPTIONS(options)                                                                 \
    {.name = "name", .letter = 'n', .kind = CT_OPTION_LIST, .target = &(options).names,            \
     .value = "NAME", .help = "the processes of this name, in which * and ? match any text and "   \
                              "any character; may be repeated, or be a list with commas"},         \
    {.name = "pid", .letter = 'p', .kind = CT_OPTION_LIST, .target = &(options).pids,              \
     .value = "PID", .help = "the process with this id; may be repeated, or be a list with commas"}

#define CT_ALL_OPTION(options)                                                                     \
    {.name = "all", .letter = 'a', .target = &(options).all,                                       \
     .help = "all of this user's traced processes"}
/* clang-format on */

struct ct_process_pattern {
    char *name; /* NULL for an id */
    pid_t pid;
    bool matched;
};

/* With no wishes, it is all processes. */
struct ct_process_filter {
    struct ct_process_pattern *patterns;
    size_t count, capacity;
};

/* Each of `words` is an id if it is a number, and else a name. Free it after a failure too. */
int ct_process_filter_read(struct ct_process_filter *filter,
                           const struct ct_process_filter_options *options,
                           const struct ct_arguments *operands, struct ct_error *error);
void ct_process_filter_free(struct ct_process_filter *filter);

/* Also marks the wishes that it meets. */
bool ct_process_filter_matches(struct ct_process_filter *filter,
                               const struct ct_connection *connection);

/* Prints a line for each wish that was never met, and returns whether there was one. */
bool ct_process_filter_report_unmatched(const struct ct_process_filter *filter, bool as_warning);

/* Fails for an id that no process has. */
int ct_process_filter_check_alive(const struct ct_process_filter *filter, struct ct_error *error);

/* Whether it is ids only, of processes that have all ended. */
bool ct_process_filter_has_ended(const struct ct_process_filter *filter);

#endif
