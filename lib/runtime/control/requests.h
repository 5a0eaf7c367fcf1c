/* Does what the command asks for. For whichever thread serves the socket. */
#ifndef CT_RUNTIME_CONTROL_REQUESTS_H
#define CT_RUNTIME_CONTROL_REQUESTS_H

#include "ipc/protocol.h"
#include "runtime/session.h"

/* Sends the process's present state with `code` and `text`. False if the peer has left. */
bool ct_request_reply(struct ct_session *session, int fd, int code, const char *text);

/* Answers it. Returns the subscriber that the connection now is, or NULL if it is done with. */
struct ct_subscriber *ct_request_serve(struct ct_session *session, int fd,
                                       struct ct_ipc_request *request);

#endif
