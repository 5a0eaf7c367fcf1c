/* When a process dies while it is captured, takes the rest of its stream from its black box. */
#pragma once

#include "formats/ctrace/reader.h"
#include "live/connection.h"

/* After the reply to CT_IPC_SUBSCRIBE: lets go of the process's lock, which came with the box. */
void ct_last_events_prepare(struct ct_connection *connection);

/*
 * Once the socket has ended and the reader needs input. If there is more, the connection's
 * descriptor then reads that. `box_path` gets the box's path if it can be removed.
 */
void ct_last_events_recover(struct ct_connection *connection, struct ct_ctrace_reader *reader,
                            char box_path[PATH_MAX]);
