/*
 * Finds the thread that a lane belongs to by the lane's name. Events usually give it in `thread`,
 * but those that were read from Chrome JSON, and begins that were cut, do not.
 */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "stream/evidence.h"

static inline bool ct_lane_is_named_after(const char *lane, const char *thread)
{
    size_t length = strlen(thread);

    return strncmp(lane, thread, length) == 0 &&
           (strcmp(lane + length, CT_SCHED_LANE_SUFFIX) == 0 ||
            strcmp(lane + length, CT_LOOP_LANE_SUFFIX) == 0);
}
