/* Reads the records of record/extended.h. */
#pragma once

#include "collect/drain_state.h"

/* Takes the one that the reader is at. False if it is past the horizon, and has to wait. */
bool ct_extended_record_read(struct ct_drain *drain, struct ct_ring_reader *reader);
