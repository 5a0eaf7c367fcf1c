/* Sets up the history, for a flight recorder or a black box; and that box, with its contents. */
#pragma once

#include "runtime/dispatcher.h"

/* A zeroed struct has nothing to close. */
struct ct_history_setup {
    struct ct_history *history; /* NULL if the settings need none */
    void *box_memory;           /* the history's, if it is in a black box */
    size_t size;
};

/* Also gives them to the dispatcher. Close it even after a failure. */
int ct_history_setup_open(struct ct_history_setup *setup, const struct ct_settings *settings,
                          struct ct_dispatcher *dispatcher, struct ct_error *error);

/* Last of all, once the outputs are closed and the rings are freed. */
void ct_history_setup_close(struct ct_history_setup *setup);
