#include "collect/thread_tracks.h"

#include <stdio.h>

#include "base/filesystem.h"

/* False if the thread is gone. */
static bool read_system_name(int32_t tid, char name[CT_THREAD_NAME_MAX])
{
    char path[64];

    snprintf(path, sizeof path, "/proc/self/task/%d/comm", tid);
    return *ct_read_text(path, name, CT_THREAD_NAME_MAX) != '\0';
}

uint32_t ct_thread_track_add(struct ct_drain *drain, int32_t tid, const char *name)
{
    struct ct_track info = {.process = drain->process, .kind = CT_THREAD_TRACK, .tid = tid};

    if (*name)
        snprintf(info.name, sizeof info.name, "%s", name);
    else if (!read_system_name(tid, info.name))
        snprintf(info.name, sizeof info.name, "thread %d", tid);
    return ct_stream_builder_add_track(&drain->builder, &info, drain->floor);
}

void ct_thread_track_refresh_name(struct ct_drain *drain, uint32_t track, int32_t tid)
{
    char name[CT_THREAD_NAME_MAX];

    if (read_system_name(tid, name))
        ct_stream_builder_rename(&drain->builder, track, name);
}
