#include "merge/pid_map.h"

#include "merge/merger.h"

struct seat {
    bool taken;
    int32_t pid;
    uint64_t free_since;
};

void ct_pid_map_init(struct ct_pid_map *roster)
{
    *roster = (struct ct_pid_map){.members = CT_HASH_TABLE_OF(uint64_t),
                                  .seats = CT_HASH_TABLE_OF(struct seat),
                                  .spare_pid = INT32_MAX};
}

void ct_pid_map_free(struct ct_pid_map *roster)
{
    ct_hash_table_free(&roster->members);
    ct_hash_table_free(&roster->seats);
    ct_hash_table_free(&roster->pids);
}

static bool is_used(const struct ct_pid_map *roster, int32_t pid)
{
    return ct_hash_table_find(&roster->pids, (uint64_t)pid, 0) != NULL;
}

static int32_t free_pid(struct ct_pid_map *roster, int32_t pid)
{
    while (is_used(roster, pid))
        pid = pid <= INT32_MAX - CT_PID_STEP ? pid + CT_PID_STEP : roster->spare_pid--;
    return pid;
}

static struct seat *add_seat(struct ct_pid_map *roster, const struct ct_process *process,
                             uint64_t key)
{
    int32_t pid = free_pid(roster, process->pid);
    struct seat *seat = ct_hash_table_add(&roster->pids, (uint64_t)pid, 0)
                            ? ct_hash_table_add(&roster->seats, key, 0)
                            : NULL;

    if (!seat)
        return NULL;
    seat->pid = pid;
    if (pid != process->pid && roster->tell)
        roster->tell(process, pid);
    return seat;
}

bool ct_pid_map_reserve(struct ct_pid_map *roster, const struct ct_process *process)
{
    return add_seat(roster, process, process->key) != NULL;
}

bool ct_pid_map_enter(struct ct_pid_map *roster, struct ct_process *process, uint64_t window,
                      uint64_t time)
{
    uint64_t *member = ct_hash_table_find(&roster->members, process->key, window);
    uint64_t key = member ? *member : process->key;
    struct seat *seat;

    while ((seat = ct_hash_table_find(&roster->seats, key, 0)) && !member &&
           (seat->taken || time < seat->free_since))
        key = ct_hash(key + 1);
    if (!seat && !(seat = add_seat(roster, process, key)))
        return false;
    if (!member && !(member = ct_hash_table_add(&roster->members, process->key, window)))
        return false;
    seat->taken = true;
    process->key = *member = key;
    process->pid = seat->pid;
    return true;
}

void ct_pid_map_leave(struct ct_pid_map *roster, uint64_t window, uint64_t time)
{
    uint64_t *next;

    for (uint64_t *member = ct_hash_table_oldest(&roster->members); member; member = next) {
        next = ct_hash_table_newer(&roster->members, member);
        if (ct_hash_table_scope(member) == window) {
            struct seat *seat = ct_hash_table_find(&roster->seats, *member, 0);

            seat->taken = false;
            seat->free_since = time;
            ct_hash_table_remove(&roster->members, member);
        }
    }
}
