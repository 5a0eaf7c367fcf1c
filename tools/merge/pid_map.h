/* Gives each process of a merged stream a pid and a key that no other process there has. */
#pragma once

#include "base/hash_table.h"
#include "stream/event.h"

#define CT_PID_STEP 10000000 /* added to a pid that is in use, until it is not */

/* Is called for each process that gets another pid. */
typedef void ct_new_pid_handler(const struct ct_process *process, int32_t new_pid);

struct ct_pid_map {
    struct ct_hash_table keys;      /* by original key and open window: the merged key */
    struct ct_hash_table processes; /* by merged key */
    struct ct_hash_table pids;      /* the set of those in use */
    int32_t spare_pid;              /* counts down, for when adding CT_PID_STEP would overflow */
    ct_new_pid_handler *on_new_pid;
};

/* `process` keeps its pid, even if it comes after others. False if memory is short. */
bool ct_pid_map_init(struct ct_pid_map *map, const struct ct_process *process,
                     ct_new_pid_handler *on_new_pid);
void ct_pid_map_free(struct ct_pid_map *map);

/*
 * Replaces the process's key and pid by its merged ones. `window` is a number, not 0, for the
 * window that it is in. A key that comes again in a later window is the same process, but in a
 * window that overlaps it becomes another. False if memory is short.
 */
bool ct_pid_map_enter(struct ct_pid_map *map, struct ct_process *process, uint64_t window,
                      uint64_t time);

/* Call it when a window stops. */
void ct_pid_map_leave(struct ct_pid_map *map, uint64_t window, uint64_t time);
