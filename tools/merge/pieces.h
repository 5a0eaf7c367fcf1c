/* The files of one run, such as rotated pieces, read one after another as a single input. */
#ifndef CT_MERGE_PIECES_H
#define CT_MERGE_PIECES_H

#include "base/hash_table.h"
#include "input/input.h"

/*
 * A span that is cut at one piece's end and resumed in the next becomes one again. The pieces stay
 * the caller's, are in time order, and are rewound after use. NULL if memory is short.
 */
struct ct_input *ct_pieces_join(struct ct_input *const *pieces, size_t count);

/* When each thread of a piece was active. */
struct ct_extent {
    uint64_t start, end;
    struct ct_hash_table threads;
};

/* Reads the piece, and rewinds it. `extent` needs freeing even after a failure. */
int ct_extent_measure(struct ct_extent *extent, struct ct_input *piece, struct ct_error *error);
void ct_extent_free(struct ct_extent *extent);

/* False for copies, and for snapshots that hold some of the same past. */
bool ct_extent_follows(const struct ct_extent *later, const struct ct_extent *earlier);

#endif
