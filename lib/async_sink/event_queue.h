/* Blocks of events on their way from one thread to another. The caller does the locking. */
#ifndef CT_ASYNC_SINK_EVENT_QUEUE_H
#define CT_ASYNC_SINK_EVENT_QUEUE_H

#include "base/compiler.h"
#include "stream/sink.h"

#define CT_BLOCK_EVENTS 2032

/* Events fill it from the front, and their text from the back. */
struct ct_event_block {
    struct ct_event_block *next;
    size_t count;
    char *text;
    bool starts; /* a window, before these events */
    bool stops;  /* it, after them */
    uint64_t stop_time;
    struct ct_window window;
    struct ct_event events[CT_BLOCK_EVENTS];
};

struct ct_event_queue {
    struct ct_event_block *first;
    struct ct_event_block *last;
    size_t limit; /* the caller should add no more than it must beyond this many */
    uint64_t added;
    uint64_t finished;
    /* The most recently used block is used again first, so that few are ever touched. */
    struct ct_event_block *blocks;
    struct ct_event_block *free;
    size_t touched;
};

bool ct_event_queue_init(struct ct_event_queue *queue, size_t bytes);
void ct_event_queue_free(struct ct_event_queue *queue);

static inline size_t ct_event_queue_length(const struct ct_event_queue *queue)
{
    return (size_t)(queue->added - queue->finished);
}

/* An empty block at the end; NULL if memory is short. */
struct ct_event_block *ct_event_queue_extend(struct ct_event_queue *queue);

/* Copies the event and its text. False if memory is short. */
bool ct_event_queue_put(struct ct_event_queue *queue, const struct ct_event *event);

/* Ends the window after the events that are queued. Needs no memory, and so cannot fail. */
void ct_event_queue_put_stop(struct ct_event_queue *queue, uint64_t time);

/* Copies events up to the first with text, or about a track itself. Returns how many. */
size_t ct_event_queue_put_plain(struct ct_event_queue *queue, const struct ct_event *events,
                                size_t count);

/* Takes the first block out, or NULL; and gives it back when it has been used. */
struct ct_event_block *ct_event_queue_take(struct ct_event_queue *queue);
void ct_event_queue_finish(struct ct_event_queue *queue, struct ct_event_block *block);

#endif
