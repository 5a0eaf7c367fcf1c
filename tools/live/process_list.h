/* Connects to the traced processes that are running, and reads the state that each reports. */
#pragma once

#include "live/process_filter.h"

struct ct_process_list {
    struct ct_process_filter filter;
    struct ct_connection *connections; /* those that match, by pid; some may not have replied */
    size_t count, capacity;
};

/* Free the list after a failure too. */
int ct_process_list_collect(struct ct_process_list *list,
                            const struct ct_process_filter_options *options,
                            const struct ct_arguments *operands, struct ct_error *error);
void ct_process_list_free(struct ct_process_list *list);

/*
 * Waits for a reply on each open connection. Where none comes, the reply's code becomes -ESRCH if
 * the process has hung up, and otherwise -ETIMEDOUT.
 */
void ct_process_list_await_replies(struct ct_process_list *list, uint64_t timeout);

/* Prints the pids and the names, for the shell's completion. */
void ct_process_list_suggest(void);
