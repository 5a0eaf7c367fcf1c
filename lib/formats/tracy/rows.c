#include "formats/tracy/rows.h"

#include <stdio.h>

#include "base/alloc.h"
#include "base/text.h"

#define SHARED_NAME_HASH 0
#define FIRST_MADE_UP_ID 1000000000

void ct_tracy_rows_free(struct ct_tracy_rows *rows)
{
    for (void **row = ct_hash_table_oldest(&rows->by_id); row;
         row = ct_hash_table_newer(&rows->by_id, row))
        ct_free(*row);
    ct_hash_table_free(&rows->by_id);
    ct_hash_table_free(&rows->idle);
}

void ct_tracy_prefix(const struct ct_tracy_rows *rows, const struct ct_process *process,
                     char prefix[CT_TRACY_PREFIX_MAX])
{
    *prefix = '\0';
    if (rows->many_processes)
        snprintf(prefix, CT_TRACY_PREFIX_MAX, "%s[%d]/", process->name, process->pid);
}

struct ct_tracy_row *ct_tracy_rows_find(const struct ct_tracy_rows *rows, uint64_t id)
{
    void **row = ct_hash_table_find(&rows->by_id, id, 0);

    return row ? *row : NULL;
}

/* The viewer shows a row's id, so use the thread's own id unless another row has it. */
static struct ct_tracy_row *add(struct ct_tracy_rows *rows, int32_t tid)
{
    uint32_t id = tid > 0 ? (uint32_t)tid : 0;

    while (id == 0 || ct_tracy_rows_find(rows, id))
        id = FIRST_MADE_UP_ID + rows->made_up_ids++;

    struct ct_tracy_row *row = ct_alloc(sizeof *row);
    void **entry = row ? ct_hash_table_add(&rows->by_id, id, 0, sizeof *entry) : NULL;

    if (!entry) {
        ct_free(row);
        return NULL;
    }
    *row = (struct ct_tracy_row){.id = id, .busy = true};
    return *entry = row;
}

struct ct_tracy_row *ct_tracy_rows_add(struct ct_tracy_rows *rows, const char *name,
                                       enum ct_tracy_group group)
{
    struct ct_tracy_row *row = add(rows, 0);

    if (row) {
        ct_text_set(row->name, sizeof row->name, name);
        row->group = (int32_t)group;
        row->name_is_final = true;
    }
    return row;
}

static uint64_t name_hash_of(const struct ct_track *track)
{
    return ct_hash_bytes(track->process.key + track->kind, track->name, strlen(track->name)) | 1;
}

/* A lane is identified by its name alone, since its made-up id differs from window to window. */
static int32_t tid_of(const struct ct_track *track)
{
    return track->kind == CT_THREAD_TRACK ? track->tid : 0;
}

static int32_t group_of(const struct ct_tracy_rows *rows, const struct ct_track *track)
{
    switch (track->kind) {
    case CT_THREAD_TRACK:
        return rows->many_processes ? track->process.pid : 0;
    case CT_SCHED_LANE:
        return CT_TRACY_SCHED_LANES;
    case CT_RANGE_LANE:
        return CT_TRACY_RANGE_LANES;
    default:
        return CT_TRACY_FIBER_LANES;
    }
}

bool ct_tracy_row_is_own(const struct ct_tracy_row *row, const struct ct_track *track)
{
    return row->name_hash == name_hash_of(track) && row->tid == tid_of(track);
}

bool ct_tracy_rows_rename(const struct ct_tracy_rows *rows, struct ct_tracy_row *row,
                          const struct ct_track *track)
{
    char prefix[CT_TRACY_PREFIX_MAX];

    if (row->name_is_final)
        return false;
    ct_tracy_prefix(rows, &track->process, prefix);
    if (*track->name)
        snprintf(row->name, sizeof row->name, "%s%s", prefix, track->name);
    else
        snprintf(row->name, sizeof row->name, "%sthread %d", prefix, track->tid);
    row->name_hash = name_hash_of(track);
    row->tid = tid_of(track);
    row->group = group_of(rows, track);
    return true;
}

static struct ct_tracy_row *take_idle(struct ct_tracy_rows *rows, void **entry)
{
    struct ct_tracy_row *row = *entry;

    ct_hash_table_remove(&rows->idle, entry);
    row->busy = true;
    return row;
}

/*
 * The row of that name that has been idle longest, unless its last event is after `tick`. That can
 * happen because the events of different threads do not come in time order.
 */
static struct ct_tracy_row *reuse_idle(struct ct_tracy_rows *rows, uint64_t name_hash,
                                       uint64_t tick)
{
    void **entry = ct_hash_table_find_any(&rows->idle, name_hash);

    return entry && ((struct ct_tracy_row *)*entry)->tick <= tick ? take_idle(rows, entry) : NULL;
}

static struct ct_tracy_row *take_shared(struct ct_tracy_rows *rows, uint64_t tick)
{
    struct ct_tracy_row *row = reuse_idle(rows, SHARED_NAME_HASH, tick);
    char name[32];

    if (row || rows->by_id.count >= CT_TRACY_ROWS_MAX)
        return row;
    snprintf(name, sizeof name, "other threads %u", ++rows->shared);
    return ct_tracy_rows_add(rows, name, CT_TRACY_OTHER_THREADS);
}

struct ct_tracy_row *ct_tracy_rows_take(struct ct_tracy_rows *rows, const struct ct_track *track,
                                        uint64_t tick)
{
    uint64_t name_hash = name_hash_of(track);
    void **own = ct_hash_table_find(&rows->idle, name_hash, (uint64_t)tid_of(track));
    struct ct_tracy_row *row = NULL;

    if (own)
        return take_idle(rows, own);
    if (rows->by_id.count >= CT_TRACY_OWN_ROWS && (row = reuse_idle(rows, name_hash, tick)))
        return row;
    if (rows->by_id.count >= CT_TRACY_NAMED_ROWS)
        return take_shared(rows, tick);
    if ((row = add(rows, track->tid)))
        ct_tracy_rows_rename(rows, row, track);
    return row;
}

void ct_tracy_rows_release(struct ct_tracy_rows *rows, struct ct_tracy_row *row, uint64_t tick)
{
    void **entry =
        ct_hash_table_add(&rows->idle, row->name_hash, (uint64_t)row->tid, sizeof *entry);

    if (entry)
        *entry = row;
    row->tick = tick;
    row->busy = false;
    row->name_is_final = true;
}
