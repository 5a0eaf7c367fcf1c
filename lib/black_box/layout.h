/*
 * The layout of a black box: the file in memory that holds a process's rings and its history, so
 * that they outlive it. Numbers are in the host's byte order. Every later release reads this
 * version, so nothing here may change; docs/black-box.md lists the parts that are defined
 * elsewhere.
 *
 * The header is at offset 0, and the table of extents at CT_BOX_TABLE_OFFSET. All else is in
 * extents.
 */
#pragma once

#include "base/compiler.h"
#include "stream/event.h"

#define CT_BOX_MAGIC "\211CTBBOX\n"
#define CT_BOX_VERSION 1
#define CT_BOX_SUFFIX ".blackbox"

#define CT_BOX_TABLE_OFFSET 4096
#define CT_BOX_EXTENTS_MAX 8064
#define CT_BOX_DATA_OFFSET (256 * CT_KIB)

struct ct_box_header {
    char magic[8];
    uint32_t version;
    uint32_t is_closed;  /* the process shut the library down, but could not remove the file */
    uint64_t created_at; /* CLOCK_MONOTONIC */
    uint64_t checkpoint; /* its extent's index times 2^32, plus its size; 0 if there is none */
    int32_t signal;      /* the fatal one, if a handler saw it; or 0 */
    int32_t signal_tid;
    struct ct_process process;
};

enum ct_extent_kind {
    CT_EXTENT_FREE,
    CT_EXTENT_RING,       /* a struct ct_ring, and its records */
    CT_EXTENT_HISTORY,    /* the pages of a struct ct_block_queue */
    CT_EXTENT_CHECKPOINT, /* see collect/checkpoint.h */
    CT_EXTENT_SITES,      /* see site_table.h */
};

/* The table ends at the first entry of size 0. */
struct ct_box_extent {
    uint64_t offset, size;
    uint64_t address; /* at which the process has mapped it, or 0 */
    uint64_t kind;
};

_Static_assert(sizeof(struct ct_box_header) == 208 &&
                   CT_BOX_TABLE_OFFSET + CT_BOX_EXTENTS_MAX * sizeof(struct ct_box_extent) ==
                       CT_BOX_DATA_OFFSET,
               "the layout of version 1");
