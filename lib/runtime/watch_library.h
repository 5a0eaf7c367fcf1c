/* The core's side of record/watch_interface.h. The watch library may or may not be loaded. */
#pragma once

#include <stdbool.h>

/* At load. Under `cactus-trace run`, `init` is called for a program that will not call it. */
void ct_watch_library_load(void (*init)(void));

/* At init. Returns the wrappers among `watch` that are not to be had, and says why. */
unsigned ct_watch_library_connect(unsigned watch);

/* Once the session is open. `has_markers`: the init was not for `cactus-trace run` alone. */
void ct_watch_library_start(unsigned watch, bool has_markers);
void ct_watch_library_stop(void);

/* The calling thread has registered. */
void ct_watch_library_watch_thread(void);
