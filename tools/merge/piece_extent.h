/*
 * When each thread of a piece (see runs.h) was active. This tells pieces that follow one another
 * from files that overlap.
 */
#ifndef CT_MERGE_PIECE_EXTENT_H
#define CT_MERGE_PIECE_EXTENT_H

#include "base/hash_table.h"
#include "input/interface.h"

struct ct_piece_extent {
    uint64_t start, end;
    struct ct_hash_table threads; /* the caller frees it, even after a failure */
};

/* Reads the piece, and rewinds it. */
int ct_piece_extent_measure(struct ct_piece_extent *extent, struct ct_input *piece,
                            struct ct_error *error);

/* False if they share events, as copies do, and flight recorder snapshots may. */
bool ct_piece_extent_follows(const struct ct_piece_extent *later,
                             const struct ct_piece_extent *earlier);

#endif
