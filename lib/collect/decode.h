/* Reads one ring's records into the open chunk, as far as it can without the other rings. */
#pragma once

#include "collect/drain_state.h"

/*
 * Reads up to the head, the horizon or a marker (see markers.h). Returns true at a marker, with the
 * reader's `due` set.
 */
bool ct_decode_until_marker(struct ct_drain *drain, struct ct_ring_reader *reader);
