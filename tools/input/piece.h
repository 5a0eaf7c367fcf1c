/* Tells from two pieces of one run, such as rotated files, whether anything is missing between. */
#pragma once

#include "stream/gap.h"

/* The start or the stop of a piece. */
struct ct_piece_edge {
    uint64_t time;
    uint64_t number;  /* of the piece among its output's, from 1; 0 if the file does not say */
    bool is_estimate; /* a stop that the file does not state: `time` is that of its last event */
};

/* False if `start` follows on from `stop`. If not, `gap` is what lies between, from `stop.time`. */
bool ct_gap_between_pieces(struct ct_piece_edge stop, struct ct_piece_edge start,
                           struct ct_gap *gap);
