/* What lives from init to shutdown: the outputs, the pool, the drain thread and the signals. */
#pragma once

#include "runtime/history_setup.h"
#include "runtime/outputs.h"
#include "runtime/printer.h"
#include "runtime/subscribers.h"

struct ct_session {
    struct ct_settings settings;
    struct ct_history_setup history;
    struct ct_outputs outputs;
    struct ct_subscribers subscribers;
    struct ct_printer printer;
    bool has_drain_thread;
    int toggle_signal; /* 0 if there is none */
    struct ct_dispatcher dispatcher;
};

/* Copies the settings, with their strings. */
int ct_session_open(struct ct_session **result, const struct ct_settings *settings,
                    struct ct_error *error);

/* Leaves the toggle signal's handler for the caller to remove. */
void ct_session_close(struct ct_session *session);

/* Each waits for the drain and then for the outputs, and gives the first output's failure. */
int ct_session_switch(struct ct_session *session, bool on, struct ct_error *error);
int ct_session_flush(struct ct_session *session, struct ct_error *error);
