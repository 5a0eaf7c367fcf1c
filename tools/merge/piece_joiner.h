/*
 * Reads the pieces of one run (see runs.h) one after another, as a single input. A span that is cut
 * at the end of one piece and resumed in the next becomes whole again.
 */
#pragma once

#include "input/interface.h"

/* The pieces are in time order, stay the caller's, and are rewound after use. */
struct ct_input *ct_pieces_join(struct ct_input *const *pieces, size_t count);
