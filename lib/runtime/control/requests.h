/* Carries out the requests that come over the control socket, on the thread that serves it. */
#pragma once

#include "ipc/protocol.h"
#include "runtime/session.h"

/* Sends the process's present state with `code` and `text`. False if the peer has gone. */
bool ct_request_reply(struct ct_session *session, int fd, int code, const char *text);

/* Also replies. Returns the new subscriber, or NULL if the connection is to be closed. */
struct ct_subscriber *ct_request_serve(struct ct_session *session, int fd,
                                       struct ct_ipc_request *request);
