/* Private: starts the library for code that is marked up for Tracy, and names its threads. */
#ifndef CACTUS_TRACE_TRACY_PROFILER_H
#define CACTUS_TRACE_TRACY_PROFILER_H

#include <sys/prctl.h>

#include "switch.h"

#ifdef TRACY_ENABLE

#include "../cactus_trace.h"

#ifdef TRACY_MANUAL_LIFETIME
#define CACTUS_TRACE_TRACY_IS_STARTED_ cactus_trace_library_is_open_()
#else
#define CACTUS_TRACE_TRACY_IS_STARTED_ true

/*
 * After cactus_trace_load_(), and before the module's ordinary constructors, which may have zones.
 */
__attribute__((constructor(102))) static void cactus_trace_tracy_load_(void)
{
    cactus_trace_start_for_tracy_();
}
#endif

#endif

/* Tracy gives the system the name too, even without TRACY_ENABLE. */
__attribute__((unused)) static inline void cactus_trace_tracy_name_thread_(const char *name)
{
    prctl(PR_SET_NAME, name, 0UL, 0UL, 0UL);
    CACTUS_TRACE_TRACY_(cactus_trace_thread_register(name, 0));
}

#endif
