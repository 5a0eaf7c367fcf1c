/*
 * Sorts records by time. At equal times the outer span comes first: the longest, the least deep, or
 * the first in the file. What does not fit in memory goes to a temporary file in sorted runs.
 */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "base/min_heap.h"
#include "input/json/record.h"

/* The limit in bytes for the sorter that is being filled, and again for all finished ones. */
extern size_t ct_json_sorter_memory;

/* A zeroed struct is empty. */
struct ct_json_sorter {
    int failure; /* of the temporary file; from then on, no record is added or given */
    struct ct_error error;

    /* The rest is private. */
    struct ct_buffer data; /* the records that are in memory */
    struct ct_sort_key *keys;
    size_t count, capacity;
    size_t held;  /* its share of the memory for finished sorters */
    size_t given; /* calls of ct_json_sorter_next() since the last rewind */
    struct ct_sorted_run *runs;
    size_t run_count, run_capacity;
    /*
     * A record's key is too long for one heap. Runs wait in `by_time`, and those whose next records
     * share the earliest time move on to `by_extent`. The low half of each tie is the run's number.
     */
    struct ct_min_heap by_time, by_extent;
    uint64_t earliest; /* the time of those in `by_extent` */
};

void ct_json_sorter_free(struct ct_json_sorter *sorter);

void ct_json_sorter_add(struct ct_json_sorter *sorter, const struct ct_json_record *record);

/* Call it once, between the last add and the first next. */
void ct_json_sorter_finish(struct ct_json_sorter *sorter);

/* A record that is valid until the next call, or NULL after the last. */
const struct ct_json_record *ct_json_sorter_next(struct ct_json_sorter *sorter);

/* Returns `failure`, and copies its text. */
int ct_json_sorter_check(const struct ct_json_sorter *sorter, struct ct_error *error);
void ct_json_sorter_rewind(struct ct_json_sorter *sorter);
