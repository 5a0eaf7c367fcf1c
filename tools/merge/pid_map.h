/* Who is who in a merged stream: no two processes there share a key or an id. */
#ifndef CT_MERGE_PID_MAP_H
#define CT_MERGE_PID_MAP_H

#include "base/hash_table.h"
#include "stream/event.h"

struct ct_pid_map {
    struct ct_hash_table keys;      /* by original key and window, to its place in `processes` */
    struct ct_hash_table processes; /* by merged key */
    struct ct_hash_table pids;
    int32_t spare_pid;
    void (*on_new_pid)(const struct ct_process *process, int32_t new_pid);
};

void ct_pid_map_init(struct ct_pid_map *pid_map);
void ct_pid_map_free(struct ct_pid_map *pid_map);

/*
 * Gives the process its merged key and id. `window` is a number, not 0, for the stream that it is
 * in. A run that is met again is the same process, unless the two streams overlap in time.
 * False if memory is short.
 */
bool ct_pid_map_enter(struct ct_pid_map *pid_map, struct ct_process *process, uint64_t window,
                      uint64_t time);

/* That window has stopped. */
void ct_pid_map_leave(struct ct_pid_map *pid_map, uint64_t window, uint64_t time);

/* Keeps its id for a process that may be met later. */
bool ct_pid_map_reserve(struct ct_pid_map *pid_map, const struct ct_process *process);

#endif
