/*
 * Reads a dead process's black box into memory. The process may have written anything into it as it
 * died, so nothing is trusted: what does not check out is left out, and counted as damage.
 */
#pragma once

#include <cactus_trace/abi.h>

#include "black_box/layout.h"
#include "chunk/block_queue.h"
#include "collect/checkpoint.h"

struct ct_box_contents {
    int fd;
    const char *name; /* for messages */
    struct ct_box_header header;
    struct ct_box_extent *extents; /* each lies within the file */
    size_t extent_count;
    unsigned damage; /* how many parts were left out */

    const struct ct_checkpoint *checkpoint;
    const struct ct_saved_ring *rings;
    const struct ct_saved_span *spans;
    const struct ct_saved_fiber *fibers;
    struct ct_block_queue history; /* empty if the box has none */
    size_t history_bytes;
    /* The rest is private. */
    struct ct_hash_table sites; /* from an address in the process to a site here */
    void **blocks;              /* to be freed */
    size_t block_count, block_capacity;
};

/* Fails with ENODATA if the process died outside its trace. Free the contents even then. */
int ct_box_contents_read(struct ct_box_contents *box, int fd, const char *name,
                         struct ct_error *error);
void ct_box_contents_free(struct ct_box_contents *box);

/* Zeroed memory that is freed with the box. `alignment` is a power of two. NULL if it is short. */
void *ct_box_alloc(struct ct_box_contents *box, size_t size, size_t alignment);

/* A copy of that part of an extent, likewise. NULL, counted as damage, if it cannot be read. */
void *ct_box_copy(struct ct_box_contents *box, const struct ct_box_extent *extent, uint64_t at,
                  uint64_t size);

/* The site that was at that address, or one that says that it is unknown. */
const struct cactus_trace_site_ *ct_box_site(const struct ct_box_contents *box, uint64_t address);
