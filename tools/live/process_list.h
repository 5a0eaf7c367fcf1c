/* A roll call of the processes that run now, and one request to all of them at once. */
#ifndef CT_LIVE_PROCESS_LIST_H
#define CT_LIVE_PROCESS_LIST_H

#include "live/process_filter.h"

struct ct_process_list {
    struct ct_process_filter filter;
    struct ct_connection *connections; /* the chosen ones, by id; some may not have greeted */
    size_t count, capacity;
    bool out_of_memory;
};

/* Free it after a failure too. */
int ct_process_list_collect(struct ct_process_list *list,
                            const struct ct_process_filter_options *options,
                            const struct ct_arguments *operands, struct ct_error *error);
void ct_process_list_free(struct ct_process_list *list);

/* Prints the ids and the names, for the shell's completion. */
void ct_process_list_suggest(void);

struct ct_control_command {
    const struct ct_process_filter_options *options;
    struct ct_arguments operands;
    enum ct_ipc_command command; /* 0 to ask for nothing */
    const char *text;
    bool prints_categories; /* rather than what was done */
};

/* All of a subcommand such as `stop`: prints a line a process, and returns the exit status. */
int ct_control_command_run(const struct ct_control_command *request);

#define CT_CONTROL_USAGE "[OPTION]... PROCESS...\n[OPTION]... --all"
#define CT_PROCESS_HELP                                                                            \
    "PROCESS is a process id or a program's name, in which * and ? match any text and any "        \
    "character."

#endif
