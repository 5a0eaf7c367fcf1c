/* Opens a file for each process of `capture --split`: all.json becomes all.sensor-1234.json. */
#pragma once

#include "base/hash_table.h"
#include "live/capture_file.h"
#include "live/connection.h"

struct ct_split {
    struct ct_output_options options;
    uint64_t max_size;
    struct ct_hash_table used_paths; /* their hashes; even with -f, no path is written twice */
};

/* Opens and discards a trial file, so that bad options fail early. */
int ct_split_check(const struct ct_split *split, struct ct_error *error);

/* If the name is taken, it adds a number rather than fail, since a capture cannot be repeated. */
int ct_split_open(struct ct_split *split, const struct ct_connection *connection,
                  struct ct_capture_file **file, struct ct_error *error);
