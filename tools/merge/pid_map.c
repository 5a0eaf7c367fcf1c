#include "merge/pid_map.h"

struct merged_process {
    bool in_use; /* by an open window */
    int32_t pid;
    uint64_t free_since;
};

void ct_pid_map_free(struct ct_pid_map *map)
{
    ct_hash_table_free(&map->keys);
    ct_hash_table_free(&map->processes);
    ct_hash_table_free(&map->pids);
}

static struct merged_process *add_process(struct ct_pid_map *map, const struct ct_process *process,
                                          uint64_t key)
{
    int32_t pid = process->pid;
    struct merged_process *merged;

    while (ct_hash_table_find(&map->pids, (uint64_t)pid, 0))
        pid = pid <= INT32_MAX - CT_PID_STEP ? pid + CT_PID_STEP : map->spare_pid--;
    if (!ct_hash_table_add(&map->pids, (uint64_t)pid, 0, 0) ||
        !(merged = ct_hash_table_add(&map->processes, key, 0, sizeof *merged)))
        return NULL;
    merged->pid = pid;
    if (pid != process->pid && map->on_new_pid)
        map->on_new_pid(process, pid);
    return merged;
}

bool ct_pid_map_init(struct ct_pid_map *map, const struct ct_process *process,
                     ct_new_pid_handler *on_new_pid)
{
    *map = (struct ct_pid_map){.spare_pid = INT32_MAX, .on_new_pid = on_new_pid};
    return add_process(map, process, process->key) != NULL;
}

bool ct_pid_map_enter(struct ct_pid_map *map, struct ct_process *process, uint64_t window,
                      uint64_t time)
{
    uint64_t *merged_key = ct_hash_table_find(&map->keys, process->key, window);
    uint64_t key = merged_key ? *merged_key : process->key;
    struct merged_process *merged;

    while ((merged = ct_hash_table_find(&map->processes, key, 0)) && !merged_key &&
           (merged->in_use || time < merged->free_since))
        key = ct_hash(key + 1);
    if (!merged && !(merged = add_process(map, process, key)))
        return false;
    if (!merged_key &&
        !(merged_key = ct_hash_table_add(&map->keys, process->key, window, sizeof key)))
        return false;
    merged->in_use = true;
    process->key = *merged_key = key;
    process->pid = merged->pid;
    return true;
}

void ct_pid_map_leave(struct ct_pid_map *map, uint64_t window, uint64_t time)
{
    uint64_t *next;

    for (uint64_t *merged_key = ct_hash_table_oldest(&map->keys); merged_key; merged_key = next) {
        next = ct_hash_table_newer(&map->keys, merged_key);
        if (ct_hash_table_scope(merged_key) == window) {
            struct merged_process *merged = ct_hash_table_find(&map->processes, *merged_key, 0);

            merged->in_use = false;
            merged->free_since = time;
            ct_hash_table_remove(&map->keys, merged_key);
        }
    }
}
