#include "input/piece.h"

#include "base/compiler.h"
#include "base/time.h"

/* How long a piece that states no stop may have been idle at its end. */
#define IDLE_MAX CT_SECOND

bool ct_gap_between_pieces(struct ct_piece_edge stop, struct ct_piece_edge start,
                           struct ct_gap *gap)
{
    const uint64_t hole = start.time - CT_MIN(stop.time, start.time);
    const bool are_numbered = stop.number && start.number;

    *gap = (struct ct_gap){CT_GAP_HAS_END, CT_GAP_MISSING_FILE, hole, 0};
    if (are_numbered && start.number == stop.number + 1)
        gap->cause = CT_GAP_TRACING_OFF;
    if (are_numbered && start.number > stop.number + 1)
        return true;
    return hole > (stop.is_estimate && !are_numbered ? IDLE_MAX : 0);
}
