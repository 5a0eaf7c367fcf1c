/*
 * Records that wait until all others of their time have been replayed. A file may have events of
 * equal time in any order, so the end of a flow or a range may come ahead of its begin.
 */
#pragma once

#include "input/json/record.h"

/* A zeroed struct holds none. */
struct ct_held_records {
    struct ct_buffer copies;
    bool is_releasing;
};

/* False if the record cannot wait: too many do, or it has waited already. */
bool ct_held_records_add(struct ct_held_records *held, const struct ct_json_record *record);

/* Unless they are of `time`, passes them all to `put`: the begins of flows first, ends last. */
void ct_held_records_release(struct ct_held_records *held, int64_t time,
                             void (*put)(void *context, const struct ct_json_record *record),
                             void *context);

void ct_held_records_free(struct ct_held_records *held);
