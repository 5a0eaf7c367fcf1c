/* An async sink's queue, from the drain to the worker. The caller locks it. Zeroed, it is empty. */
#pragma once

#include "chunk/chunk.h"

enum ct_item_kind {
    CT_ITEM_START,
    CT_ITEM_CHUNK,
    CT_ITEM_PAST_CHUNK, /* one that the history replays, and so has the memory for */
    CT_ITEM_STOP,
};

struct ct_window_start {
    struct ct_window window;
    uint64_t viewer;     /* the one that the window is for, or 0; see ct_async_sink_options */
    struct ct_loss lost; /* since the last window, without having been queued */
};

/* Allocated with ct_alloc(). */
struct ct_queue_item {
    struct ct_queue_item *next;
    enum ct_item_kind kind;
    struct ct_chunk *chunk; /* a reference */
    uint64_t stop_time;
    bool is_cut_short; /* a stop that comes early, and the rest of the window is lost */
    struct ct_window_start start[]; /* one in a CT_ITEM_START */
};

struct ct_chunk_queue {
    struct ct_queue_item *first, *last;
    size_t bytes, past_bytes; /* the costs of the unfinished chunks of each kind */
    uint64_t added, finished; /* items so far */
};

/* The queue takes the item over. */
void ct_chunk_queue_put(struct ct_chunk_queue *queue, struct ct_queue_item *item);

/* Unlinks the first item, or returns NULL. It counts until it is finished, which frees it. */
struct ct_queue_item *ct_chunk_queue_take(struct ct_chunk_queue *queue);
void ct_chunk_queue_finish(struct ct_chunk_queue *queue, struct ct_queue_item *item);
