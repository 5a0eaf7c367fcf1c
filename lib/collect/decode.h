/* Turns one ring's records into events, as far as it can without regard to other threads. */
#pragma once

#include "collect/drain_state.h"

/*
 * Reads up to the head, the horizon or a marker (see markers.h). Returns true at a marker, with the
 * reader's `due` set.
 */
bool ct_decode_until_marker(struct ct_drain *drain, struct ct_ring_reader *reader);
