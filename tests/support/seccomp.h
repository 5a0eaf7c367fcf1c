#pragma once

#include <stdbool.h>

/* Makes perf_event_open fail from now on, as a container does. False where there is no seccomp. */
bool ct_test_forbid_perf(void);
