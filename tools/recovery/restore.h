/*
 * Brings a new drain to the state that the dead process's had at its checkpoint. Where the
 * checkpoint and the history's events disagree about a track, its open spans are cut.
 */
#pragma once

#include "recovery/ring_copies.h"

/*
 * `state` is that at the history's end. The drain's window is then open, with a reader for each
 * thread, and a horizon past every record. False if memory is short.
 */
bool ct_drain_restore(struct ct_drain *drain, const struct ct_box_contents *box,
                      const struct ct_ring_copies *rings, const struct ct_stream_state *state);
