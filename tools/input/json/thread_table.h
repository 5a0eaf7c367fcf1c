/*
 * Numbers the processes and threads of a JSON file. A pid or tid there may be any JSON value, and
 * the metadata event that names it may come anywhere in the file.
 */
#pragma once

#include "base/hash_table.h"
#include "input/json/edge_order.h"
#include "input/json/element.h"

#define CT_THREAD_TABLE_MAX 1000000 /* threads, and also processes */

struct ct_json_process {
    struct ct_process info;
    bool needs_pid;       /* the file's is not a usable number */
    uint32_t range_lanes; /* how many have been named */
};

struct ct_json_thread {
    uint32_t process; /* its number in the table */
    uint32_t kind;    /* enum ct_track_kind */
    int32_t tid;
    bool needs_tid;
    bool has_complete_spans, has_begins; /* "X", and "B" */
    uint64_t records;
    struct ct_edge_order edges;
    char name[sizeof((struct ct_track){0}.name)];
};

struct ct_thread_table {
    struct ct_json_process *processes;
    size_t process_count, process_capacity;
    struct ct_json_thread *threads;
    size_t thread_count, thread_capacity;
    struct ct_hash_table process_numbers, thread_numbers;
    int32_t lanes_used; /* the file's lanes have tids below CT_LANE_TID plus this */
    bool has_start;     /* our own files say when their window began */
    int64_t start;
    bool has_stop; /* and when it stopped, if they are complete */
    int64_t stop;
    uint64_t first_piece, last_piece; /* see piece.h */
};

void ct_thread_table_free(struct ct_thread_table *table);

/* The number of the element's thread, which is added if it is new; or a negative errno. */
int ct_thread_table_find_thread(struct ct_thread_table *table,
                                const struct ct_json_element *element, struct ct_error *error);

/* Returns 0, the number of the first thread, which is added if there is none; or fails. */
int ct_thread_table_first_thread(struct ct_thread_table *table, struct ct_error *error);

/* For an element of phase "M". */
int ct_thread_table_read_metadata(struct ct_thread_table *table, struct ct_json_element *element,
                                  struct ct_error *error);

/* Makes up the missing ids, keys and names. `seed` makes the keys differ from other files'. */
void ct_thread_table_finish(struct ct_thread_table *table, uint64_t seed);
