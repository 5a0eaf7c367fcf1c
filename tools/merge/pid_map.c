#include "merge/pid_map.h"

#include "merge/merger.h"

struct merged_process {
    bool in_use;
    int32_t pid;
    uint64_t free_since;
};

void ct_pid_map_init(struct ct_pid_map *pid_map)
{
    *pid_map = (struct ct_pid_map){.keys = CT_HASH_TABLE_OF(uint64_t),
                                   .processes = CT_HASH_TABLE_OF(struct merged_process),
                                   .spare_pid = INT32_MAX};
}

void ct_pid_map_free(struct ct_pid_map *pid_map)
{
    ct_hash_table_free(&pid_map->keys);
    ct_hash_table_free(&pid_map->processes);
    ct_hash_table_free(&pid_map->pids);
}

static bool is_used(const struct ct_pid_map *pid_map, int32_t pid)
{
    return ct_hash_table_find(&pid_map->pids, (uint64_t)pid, 0) != NULL;
}

static int32_t free_pid(struct ct_pid_map *pid_map, int32_t pid)
{
    while (is_used(pid_map, pid))
        pid = pid <= INT32_MAX - CT_PID_STEP ? pid + CT_PID_STEP : pid_map->spare_pid--;
    return pid;
}

static struct merged_process *add_process(struct ct_pid_map *pid_map,
                                          const struct ct_process *process, uint64_t key)
{
    int32_t pid = free_pid(pid_map, process->pid);
    struct merged_process *merged_process = ct_hash_table_add(&pid_map->pids, (uint64_t)pid, 0)
                                                ? ct_hash_table_add(&pid_map->processes, key, 0)
                                                : NULL;

    if (!merged_process)
        return NULL;
    merged_process->pid = pid;
    if (pid != process->pid && pid_map->on_new_pid)
        pid_map->on_new_pid(process, pid);
    return merged_process;
}

bool ct_pid_map_reserve(struct ct_pid_map *pid_map, const struct ct_process *process)
{
    return add_process(pid_map, process, process->key) != NULL;
}

bool ct_pid_map_enter(struct ct_pid_map *pid_map, struct ct_process *process, uint64_t window,
                      uint64_t time)
{
    uint64_t *merged_key = ct_hash_table_find(&pid_map->keys, process->key, window);
    uint64_t key = merged_key ? *merged_key : process->key;
    struct merged_process *merged_process;

    while ((merged_process = ct_hash_table_find(&pid_map->processes, key, 0)) && !merged_key &&
           (merged_process->in_use || time < merged_process->free_since))
        key = ct_hash(key + 1);
    if (!merged_process && !(merged_process = add_process(pid_map, process, key)))
        return false;
    if (!merged_key && !(merged_key = ct_hash_table_add(&pid_map->keys, process->key, window)))
        return false;
    merged_process->in_use = true;
    process->key = *merged_key = key;
    process->pid = merged_process->pid;
    return true;
}

void ct_pid_map_leave(struct ct_pid_map *pid_map, uint64_t window, uint64_t time)
{
    uint64_t *next;

    for (uint64_t *merged_key = ct_hash_table_oldest(&pid_map->keys); merged_key;
         merged_key = next) {
        next = ct_hash_table_newer(&pid_map->keys, merged_key);
        if (ct_hash_table_scope(merged_key) == window) {
            struct merged_process *merged_process =
                ct_hash_table_find(&pid_map->processes, *merged_key, 0);

            merged_process->in_use = false;
            merged_process->free_since = time;
            ct_hash_table_remove(&pid_map->keys, merged_key);
        }
    }
}
