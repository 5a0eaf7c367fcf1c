/* Declares and names the tracks of threads. */
#pragma once

#include "collect/drain_state.h"

/* With "" for a name, it takes the system's. Returns CT_NO_TRACK if there is none to be had. */
uint32_t ct_thread_track_add(struct ct_drain *drain, int32_t tid, const char *name);

/* Renames the track to the system's present name for the thread, unless the thread is gone. */
void ct_thread_track_refresh_name(struct ct_drain *drain, uint32_t track, int32_t tid);
