/* A roll call of the processes that run now, and one request to all of them at once. */
#ifndef CT_LIVE_PROCESS_LIST_H
#define CT_LIVE_PROCESS_LIST_H

#include "live/process_filter.h"

struct ct_roll {
    struct ct_choice choice;
    struct ct_contact *contacts; /* the chosen ones, by id; some may not have greeted */
    size_t count, capacity;
    bool out_of_memory;
};

/* Free it after a failure too. */
int ct_roll_call(struct ct_roll *roll, const struct ct_choice_options *options,
                 const struct ct_words *words, struct ct_error *error);
void ct_roll_free(struct ct_roll *roll);

/* Prints the ids and the names, for the shell's completion. */
void ct_roll_suggest(void);

struct ct_order {
    const struct ct_choice_options *options;
    struct ct_words words;
    enum ct_verb verb; /* 0 to ask for nothing */
    const char *text;
    bool tells_categories; /* rather than what was done */
};

/* All of a subcommand such as `stop`: prints a line a process, and returns the exit status. */
int ct_order_give(const struct ct_order *order);

#define CT_ORDER_USAGE "[OPTION]... PROCESS...\n[OPTION]... --all"
#define CT_PROCESS_HELP                                                                            \
    "PROCESS is a process id or a program's name, in which * and ? match any text and any "        \
    "character."

#endif
