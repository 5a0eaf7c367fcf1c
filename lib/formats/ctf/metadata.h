/* The text of a CTF trace's metadata file: its clock, and the layout of its packets and events. */
#pragma once

#include "stream/event.h"

/* The trace is on the clock of `process`. Writes some KiB at `out`, and returns the new end. */
char *ct_ctf_put_metadata(char *out, const struct ct_process *process);

/* The latest time on that clock that readers can hold, as signed 64-bit ns since 1970. */
uint64_t ct_ctf_time_limit(const struct ct_process *process);
