/*
 * The constants of a chunk: a run of events, packed into columns with all that is needed to decode
 * them. A .ctrace block holds one chunk, so none of these may ever change. docs/ctrace-format.md
 * specifies them, and defines the terms column, definition, shape and step.
 */
#pragma once

#include "base/compiler.h"
#include "stream/kinds.h"
#include "stream/sink.h"

#define CT_CHUNK_MAX CT_MIB      /* bytes in all columns, unpacked */
#define CT_DEFINITIONS_MAX 16384 /* records in a chunk */

enum ct_column {
    CT_COLUMN_DEFINITIONS,
    CT_COLUMN_STEPS,
    CT_COLUMN_TIMES,
    CT_COLUMN_NUMBERS,
    CT_COLUMN_REALS,
    CT_COLUMN_TEXT,
    CT_COLUMN_COUNT
};

/* The types of record in the definitions column. */
enum ct_definition {
    CT_DEFINE_PROCESS = 1,
    CT_DEFINE_TRACK,
    CT_DEFINE_SITE,
    CT_DEFINE_SHAPE,
    CT_DEFINE_STATE,
    CT_DEFINE_OPEN_SPAN,
    CT_DEFINE_WINDOW, /* only in version 1 of .ctrace, in place of the next */
    CT_DEFINE_ORIGIN,
};

/* The codes in the steps column. */
enum ct_step {
    CT_STEP_TRACK,       /* sets the track, and the thread to the same */
    CT_STEP_THREAD,      /* sets the thread */
    CT_STEP_BACK,        /* sets the clock back */
    CT_STEP_END,         /* an event: a CT_END with no flags */
    CT_STEP_FIRST_SHAPE, /* this plus n: an event of shape n */
};

/* How a position stores `last` and `is_cut_short`. */
enum ct_block_flag {
    CT_BLOCK_IS_LAST = 1 << 0,
    CT_BLOCK_IS_CUT_SHORT = 1 << 1,
};

/* Where a .ctrace block belongs: in which window, and where in it. */
struct ct_block_position {
    struct ct_window window;
    uint64_t number;        /* of the block in the window, from 0 */
    uint64_t events_before; /* in the window's earlier blocks, not counting CT_PROGRESS */
    uint64_t stop_time;     /* of the window, if `last` */
    uint64_t sequence;      /* that of struct ct_chunk; 0 if the chunk is not a drain's */
    uint64_t piece;         /* that of struct ct_file */
    bool last;
    bool is_cut_short; /* with `last`: the output failed, and the rest of the window is lost */
};

/* Files store the numbers of event.h and kinds.h as they are. */
_Static_assert(CT_TRACK == 0 && CT_TRACK_END == 1 && CT_BEGIN == 2 && CT_END == 3 && CT_ARG == 4 &&
                   CT_COUNTER == 5 && CT_INSTANT == 6 && CT_FRAME == 7 && CT_FLOW_BEGIN == 8 &&
                   CT_FLOW_STEP == 9 && CT_FLOW_END == 10 && CT_LOG == 11 && CT_DROPPED == 12 &&
                   CT_OVERRUN == 13 && CT_SNAPSHOT == 14 && CT_PROGRESS == 15 && CT_CRASH == 16 &&
                   CT_SAMPLE == 17 && CT_FAULT_SAMPLE == 18 && CT_PAGE_FAULTS == 19 &&
                   CT_STOLEN == 20 && CT_GAP == 21,
               "the kinds that files have");
_Static_assert(CT_REAL == 1 && CT_UNSIGNED == 2 && CT_TEXT == 4 && CT_CUT == 8 && CT_BUDGET == 16 &&
                   CT_ID == 32 && CT_STILL_OPEN == 1 && CT_HAS_CAUSE == 2 && CT_ERROR == 3,
               "the flags of version 1");
_Static_assert(CT_VALUE_NONE == 0 && CT_VALUE_INTEGER == 1 && CT_VALUE_REAL == 2 &&
                   CT_VALUE_TEXT == 3 && CT_VALUE_WORDS == 4 && CT_VALUE_TRACK == 5 &&
                   CT_VALUE_TYPE_COUNT == 6,
               "the forms of version 1; its readers cannot skip a value of another");
_Static_assert(CT_THREAD_TRACK == 0 && CT_FIBER_LANE == 1 && CT_RANGE_LANE == 2 &&
                   CT_SCHED_LANE == 3,
               "the kinds of track of version 1");
