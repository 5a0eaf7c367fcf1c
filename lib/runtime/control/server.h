/* The process's control socket, and the thread that serves it. ipc/protocol.h has the messages. */
#pragma once

#include "runtime/session.h"

struct ct_control_server;

/*
 * The last step of init. Also connects to each running `cactus-trace capture`, and waits briefly
 * for it to subscribe, so that it gets the first event. Gives NULL if there is to be no server.
 * Failure is not fatal, and prints a message only if the user has named the directory.
 */
struct ct_control_server *ct_control_server_open(struct ct_session *session);

/* Before ct_session_close(): takes no more requests. The subscribers stay. Accepts NULL. */
void ct_control_server_stop(struct ct_control_server *server);

/* After ct_session_close(), which has sent the subscribers their last events. Accepts NULL. */
void ct_control_server_free(struct ct_control_server *server);
