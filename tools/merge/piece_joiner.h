/* The files of one run, such as rotated pieces, read one after another as a single input. */
#ifndef CT_MERGE_PIECE_JOINER_H
#define CT_MERGE_PIECE_JOINER_H

#include "base/hash_table.h"
#include "input/input.h"

/*
 * A span that is cut at one piece's end and resumed in the next becomes one again. The pieces stay
 * the caller's, are in time sorter, and are rewound after use. NULL if memory is short.
 */
struct ct_input *ct_pieces_join(struct ct_input *const *pieces, size_t count);

/* When each thread of a piece was active. */
struct ct_piece_extent {
    uint64_t start, end;
    struct ct_hash_table threads;
};

/* Reads the piece, and rewinds it. `extent` needs freeing even after a failure. */
int ct_piece_extent_measure(struct ct_piece_extent *extent, struct ct_input *piece,
                            struct ct_error *error);
void ct_piece_extent_free(struct ct_piece_extent *extent);

/* False for copies, and for snapshots that hold some of the same past. */
bool ct_piece_extent_follows(const struct ct_piece_extent *later,
                             const struct ct_piece_extent *earlier);

#endif
