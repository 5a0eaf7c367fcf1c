/* Everything that lives from init to shutdown. */
#ifndef CT_RUNTIME_SESSION_H
#define CT_RUNTIME_SESSION_H

#include "runtime/control/server.h"
#include "runtime/control/subscribers.h"
#include "runtime/dispatcher.h"
#include "runtime/outputs.h"

struct ct_session {
    struct ct_settings settings; /* its words are void after init */
    struct ct_outputs outputs;
    struct ct_async_sink *printer;
    struct ct_sink *print_filter;
    struct ct_control_server *socket;
    struct ct_subscribers subscribers;
    bool drain_runs;
    int signal;
    struct ct_dispatcher dispatcher;
};

int ct_session_open(struct ct_session **session, const struct ct_settings *settings,
                    struct ct_error *error);

/* At exit it leaves the toggle's handler to ct_toggle_disarm(). */
void ct_session_close(struct ct_session *session, bool at_exit);

/* Each waits for the drain and then for the outputs, and gives the first one's failure. */
int ct_session_switch(struct ct_session *session, bool on, struct ct_error *error);
int ct_session_flush(struct ct_session *session, struct ct_error *error);

/* For a new async_sink of this session's. */
struct ct_async_sink_options ct_session_async_sink_options(struct ct_session *session,
                                                           const char *name);

#endif
