/* An async sink's queue of blocks of events, from producer to worker. The caller locks it. */
#pragma once

#include "base/compiler.h"
#include "stream/sink.h"

#define CT_BLOCK_EVENTS 2032

/* Events fill the array from the front, and their text and payloads fill it from the back. */
struct ct_event_block {
    struct ct_event_block *next;
    size_t count;
    char *text;  /* the lowest byte of text */
    bool starts; /* `window` starts before these events */
    bool stops;  /* the window stops after them */
    uint64_t stop_time;
    struct ct_window window;
    struct ct_event events[CT_BLOCK_EVENTS];
};

struct ct_event_queue {
    struct ct_event_block *first;
    struct ct_event_block *last;
    size_t limit;   /* with this many blocks it is full, and only what cannot be dropped is added */
    uint64_t added; /* blocks so far, like the next */
    uint64_t finished;
    /* A pool of blocks. The latest to be freed is used first, so that few are ever paged in. */
    struct ct_event_block *pool;
    struct ct_event_block *free;
    size_t touched; /* how many of the pool have ever been used */
};

bool ct_event_queue_init(struct ct_event_queue *queue, size_t bytes);
void ct_event_queue_free(struct ct_event_queue *queue);

static inline size_t ct_event_queue_length(const struct ct_event_queue *queue)
{
    return (size_t)(queue->added - queue->finished);
}

/* Appends an empty block. Returns NULL if memory is short. */
struct ct_event_block *ct_event_queue_extend(struct ct_event_queue *queue);

/* Copies the event and its text. False if memory is short. */
bool ct_event_queue_put(struct ct_event_queue *queue, const struct ct_event *event);

/* Ends the window after the events that are queued. Needs no memory, and so cannot fail. */
void ct_event_queue_put_stop(struct ct_event_queue *queue, uint64_t time);

/*
 * The fast path: copies events into the last block while it has room. Stops at one with text or a
 * payload, and at CT_TRACK_END, which the drop filter must see. Returns how many it copied.
 */
size_t ct_event_queue_put_plain(struct ct_event_queue *queue, const struct ct_event *events,
                                size_t count);

/* Unlinks the first block, or returns NULL. It counts toward the length until it is finished. */
struct ct_event_block *ct_event_queue_take(struct ct_event_queue *queue);
void ct_event_queue_finish(struct ct_event_queue *queue, struct ct_event_block *block);
