/*
 * Assigns tracks to the rows of the viewer's timeline, which Tracy calls threads. The viewer spends
 * 64 KiB on each row, never frees one, and asks for its name only once. So when a program keeps
 * starting threads, the rows of ended threads are reused.
 */
#pragma once

#include "base/hash_table.h"
#include "stream/event.h"

#define CT_TRACY_OWN_ROWS 256    /* with this many, a thread reuses an idle row of its name */
#define CT_TRACY_NAMED_ROWS 4096 /* with this many, it otherwise goes on "other threads N" */
#define CT_TRACY_ROWS_MAX 16384

#define CT_TRACY_PREFIX_MAX 80

/* The viewer sorts rows by group. Threads come first, in the group 0 or in that of their pid. */
enum ct_tracy_group {
    CT_TRACY_OTHER_THREADS = INT32_MAX - 4,
    CT_TRACY_SCHED_LANES,
    CT_TRACY_FIBER_LANES,
    CT_TRACY_RANGE_LANES,
    CT_TRACY_FLOW_LANES,
};

struct ct_tracy_row {
    uint64_t tick;      /* of its last event, while it is idle */
    uint64_t name_hash; /* the same for the rows of one name in one process */
    uint32_t id;
    int32_t tid;        /* of the thread that it was made for */
    int32_t group;      /* rows are sorted by it */
    bool busy;          /* a track is using it */
    bool name_is_final; /* the viewer may have been sent it */
    char name[CT_TRACY_PREFIX_MAX + 80];
};

/* Set `many_processes`, and zero the rest. */
struct ct_tracy_rows {
    struct ct_hash_table by_id; /* here and below, the values point to rows */
    struct ct_hash_table idle;  /* by name_hash and tid */
    uint32_t made_up_ids;
    unsigned shared; /* how many "other threads N" there are */
    bool many_processes;
};

void ct_tracy_rows_free(struct ct_tracy_rows *rows);

/* What the names of this process's rows, plots and frames begin with; it may be empty. */
void ct_tracy_prefix(const struct ct_tracy_rows *rows, const struct ct_process *process,
                     char prefix[CT_TRACY_PREFIX_MAX]);

/* A row for a track whose first event is at `tick`: the one it had before, if any. Or NULL. */
struct ct_tracy_row *ct_tracy_rows_take(struct ct_tracy_rows *rows, const struct ct_track *track,
                                        uint64_t tick);
void ct_tracy_rows_release(struct ct_tracy_rows *rows, struct ct_tracy_row *row, uint64_t tick);

/* Whether the row was made for this track, under its present name. */
bool ct_tracy_row_is_own(const struct ct_tracy_row *row, const struct ct_track *track);

/* Names the row after the track. False if its name is final. */
bool ct_tracy_rows_rename(const struct ct_tracy_rows *rows, struct ct_tracy_row *row,
                          const struct ct_track *track);

/* A row of no process, outside the limits. NULL if memory is short. */
struct ct_tracy_row *ct_tracy_rows_add(struct ct_tracy_rows *rows, const char *name,
                                       enum ct_tracy_group group);

struct ct_tracy_row *ct_tracy_rows_find(const struct ct_tracy_rows *rows, uint64_t id);
