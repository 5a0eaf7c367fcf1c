/*
 * The rows of one capture, which Tracy calls threads. A viewer spends 64 KiB on each, never lets
 * one go and asks for its name once, so a program that keeps starting threads must use rows again.
 */
#ifndef CT_FORMATS_TRACY_ROWS_H
#define CT_FORMATS_TRACY_ROWS_H

#include "base/hash_table.h"
#include "stream/event.h"

#define CT_TRACY_OWN_ROWS 256    /* from here on, a thread takes over from one of the same name */
#define CT_TRACY_NAMED_ROWS 4096 /* from here on, from any */
#define CT_TRACY_ROWS_MAX 16384

#define CT_TRACY_PREFIX_MAX 80

struct ct_tracy_row {
    uint64_t tick;      /* of its last event, while it is idle */
    uint64_t name_hash; /* the same for the rows of one name in one process */
    uint32_t id;
    int32_t tid;   /* of the thread that it was made for */
    int32_t group; /* rows are sorted by it */
    bool busy;
    bool name_is_final; /* its name can no longer change */
    char name[CT_TRACY_PREFIX_MAX + 80];
};

struct ct_tracy_rows {
    struct ct_hash_table by_id; /* both of pointers to rows */
    struct ct_hash_table idle;  /* by family and tid */
    uint32_t made_up_ids;
    unsigned shared;
    bool many_processes;
};

void ct_tracy_rows_init(struct ct_tracy_rows *rows, bool many_processes);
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

/* False if it is too late. */
bool ct_tracy_rows_rename(const struct ct_tracy_rows *rows, struct ct_tracy_row *row,
                          const struct ct_track *track);

/* A row of no process, below all others and outside the limits. NULL if memory is short. */
struct ct_tracy_row *ct_tracy_rows_add(struct ct_tracy_rows *rows, const char *name);

struct ct_tracy_row *ct_tracy_rows_find(const struct ct_tracy_rows *rows, uint64_t id);

#endif
