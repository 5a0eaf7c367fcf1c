/* The control socket, and the thread that sleeps on it. model/remote.h has the protocol. */
#ifndef CT_RUNTIME_CONTROL_SERVER_H
#define CT_RUNTIME_CONTROL_SERVER_H

struct ct_session;
struct ct_control_server;

/*
 * At the end of init. Also calls on each capture that is running, and waits briefly for its word,
 * so that it gets the first event. May give NULL. A failure is told only if the user has named
 * the directory.
 */
struct ct_control_server *ct_control_server_open(struct ct_session *session);

/* Takes no more requests; the subscribers stay. Both calls take NULL. */
void ct_control_server_stop(struct ct_control_server *socket);

/* After the subscribers have been closed. */
void ct_control_server_free(struct ct_control_server *socket);

#endif
