/* Tracy's own tracy-capture and tracy-csvexport, of whichever release is on PATH. */
#pragma once

#include "support/test.h"

/* Starts a capture from that port on loopback, or skips the test. */
struct ct_child *ct_tracy_tools_capture(int port);

/* Waits for its end, and fails the test if it has any complaint. */
void ct_tracy_tools_finish(struct ct_child *capture);

/* What tracy-csvexport prints for that capture, given one flag, with '|' between the cells. */
const char *ct_tracy_tools_export(const char *flag);
