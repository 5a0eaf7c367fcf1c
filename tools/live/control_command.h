/* What start, stop, snapshot and categories share: sending one request to several processes. */
#pragma once

#include "live/process_list.h"

#define CT_CONTROL_USAGE "[OPTION]... PROCESS...\n[OPTION]... --all"

/* The rows of an option table that fill in ct_control_options. */
/* clang-format off */
#define CT_CONTROL_OPTIONS                                                                         \
    {"all", 'a', .target = &ct_control_options.all,                                                \
     .help = "all of this user's traced processes"},                                               \
    CT_PROCESS_FILTER_OPTIONS(ct_control_options)
/* clang-format on */

extern struct ct_process_filter_options ct_control_options;

/*
 * Sends the request to the processes that the options and `operands` choose, prints a line for each
 * reply, and returns as a subcommand's `run` does. With a NULL `text` it only prints the state.
 */
int ct_control_command_run(const struct ct_arguments *operands, enum ct_ipc_command command,
                           const char *text, struct ct_error *error);
