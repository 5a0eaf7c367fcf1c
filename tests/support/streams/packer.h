/* A sink that packs its events into chunks for a chunk sink, as the drain does with records. */
#pragma once

#include "chunk/fanout.h"

/*
 * It delivers after each CT_PROGRESS, at a flush, and when a chunk is full. `history` may be NULL.
 * An event for which memory is short is left out. Closing it frees only the packer.
 */
struct ct_sink *ct_packer_new(struct ct_chunk_sink *sink, struct ct_history *history,
                              size_t chunk_bytes);
