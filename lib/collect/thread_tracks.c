#include "collect/thread_tracks.h"

#include <stdio.h>

#include "collect/exited_threads.h"

uint32_t ct_thread_track_add(struct ct_drain *drain, int32_t tid, const char *name)
{
    struct ct_track info = {.process = drain->process, .kind = CT_THREAD_TRACK, .tid = tid};

    if (*name)
        snprintf(info.name, sizeof info.name, "%s", name);
    else if (!ct_own_thread_name(tid, info.name))
        snprintf(info.name, sizeof info.name, "thread %d", tid);
    return ct_stream_builder_add_track(&drain->builder, &info, drain->floor);
}

void ct_thread_track_refresh_name(struct ct_drain *drain, uint32_t track, int32_t tid)
{
    char name[CT_THREAD_NAME_MAX];

    if (ct_own_thread_name(tid, name))
        ct_stream_builder_rename(&drain->builder, track, name);
}
