/*
 * Finds the thread of a scheduler lane by the lane's name. Events usually give it in `thread`, but
 * those that were read from Chrome JSON, and begins that were cut, do not.
 */
#pragma once

#include <stdbool.h>
#include <string.h>

static inline bool ct_sched_lane_is_named_after(const char *lane, const char *thread)
{
    size_t length = strlen(thread);

    return strncmp(lane, thread, length) == 0 && strcmp(lane + length, " (off CPU)") == 0;
}
