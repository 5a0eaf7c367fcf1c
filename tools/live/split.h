/* A file for each process: from all.json, all.sensor-1234.json and so on. */
#ifndef CT_LIVE_SPLIT_H
#define CT_LIVE_SPLIT_H

#include "base/hash_table.h"
#include "live/capture_file.h"
#include "live/connection.h"

struct ct_split {
    struct ct_output_options options;
    uint64_t max_size;
    struct ct_hash_table used_paths; /* the hashes of the paths so far */
};

/* Fails now for all that would keep every file from being written. Free it in any case. */
int ct_split_init(struct ct_split *split, const struct ct_output_options *options,
                  uint64_t max_size, struct ct_error *error);
void ct_split_free(struct ct_split *split);

/* A name that is taken gets a number, since a capture cannot be done over. */
int ct_split_open(struct ct_split *split, const struct ct_connection *connection,
                  struct ct_capture_file **file, struct ct_error *error);

#endif
