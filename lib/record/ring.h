/*
 * A thread's ring buffer: that thread alone writes, and the drain alone reads. A thread may move on
 * to another ring, which it links to the last. The drain follows once it has read that to its end.
 */
#pragma once

#include <cactus_trace/abi.h>
#include <stdbool.h>
#include <urcu/list.h>

#include "base/error.h"

#define CT_RING_MIN (16 * CT_KIB)
#define CT_RING_DEFAULT (4 * CT_MIB) /* also the most that an elastic ring grows to */
#define CT_THREAD_NAME_MAX 80

#ifdef __LP64__
#define CT_RING_MAX (4096 * CT_MIB)
#define CT_RING_MAX_GIB "4"
#else
#define CT_RING_MAX (1024 * CT_MIB)
#define CT_RING_MAX_GIB "1"
#endif

/*
 * For a field after a pointer. It pads a 32-bit pointer with zeros to 8 bytes, so that a black box
 * has the same layout on every target.
 */
#define CT_WORD_ALIGNED _Alignas(uint64_t)

/* Two cache lines, since the prefetcher works on pairs. */
#define CT_CACHE_ALIGNED _Alignas(128)

/* Counts from when the ring was handed out. `tick` is that of the latest run's first loss. */
struct ct_loss_counter {
    uint64_t tick;
    uint64_t spans;
    uint64_t events;
};

enum ct_ring_state {
    CT_RING_POOLED,   /* free, for a thread that never registers */
    CT_RING_SPARE,    /* free, for one that does */
    CT_RING_TAKEN,    /* for a thread that has yet to write to it; the drain does not read it */
    CT_RING_OWNED,    /* in use */
    CT_RING_RELEASED, /* its thread has exited, and the drain has yet to read the rest */
};

/* What the drain read of a ring at the start of a pass. */
struct ct_ring_snapshot {
    struct ct_ring *next;
    struct ct_loss_counter full;
    const uint64_t *head;
};

struct ct_ring {
    /* The owner writes these. */
    CT_CACHE_ALIGNED uint64_t *head;
    struct ct_loss_counter full;   /* lost for lack of room */
    struct ct_loss_counter nested; /* lost in signal handlers that interrupted a record */
    struct ct_ring *next;          /* the ring that it has moved on to, or NULL */

    /* The drain writes these. */
    CT_CACHE_ALIGNED uint64_t *tail;
    CT_WORD_ALIGNED struct ct_ring *offer; /* a larger ring for the owner to move on to, or NULL */
    struct ct_ring_reader *reader;
    struct ct_ring *next_finished; /* see collect/commit.h */
    struct ct_ring_snapshot seen;

    /* These seldom change. */
    CT_CACHE_ALIGNED uint64_t *data;
    CT_WORD_ALIGNED uint64_t *end;
    /* The ring whose `next` this is, until that is retired. */
    CT_WORD_ALIGNED struct ct_ring *previous;
    CT_WORD_ALIGNED uint32_t generation; /* counts the times that it has been retired */
    int state;
    int32_t tid;
    char name[CT_THREAD_NAME_MAX];
    uint32_t name_serial; /* counts changes; the name itself is under CT_LOCK_RINGS */
    bool registered; /* its thread is sure to announce its exit; about others the kernel is asked */
    bool is_elastic; /* it has a default size, so its thread may get more room */
    bool is_watched; /* evidence is gathered on its thread, though that has not registered */
    uint32_t moved_by; /* bytes from where it was written: 0, but in a copy from a black box */
    size_t reserve;    /* words kept free for the ends of open spans */
    size_t bytes;
    struct cds_list_head link; /* in the registry */
};

_Static_assert(offsetof(struct ct_ring, head) == 0, "the header's routines write the head");
_Static_assert(offsetof(struct ct_ring, next) == 56 && offsetof(struct ct_ring, tail) == 128 &&
                   offsetof(struct ct_ring, data) == 256 && offsetof(struct ct_ring, name) == 292,
               "the fields up to these are read from a black box, whose layout may never change");

/* The size that a request for `bytes` gets. */
size_t ct_ring_size(size_t bytes);

/*
 * Every page is resident, and stays so across a fork. The ring is in the black box if there is one.
 * If that is full, `needs_black_box` makes it a failure, and otherwise there is a message.
 */
int ct_ring_create(struct ct_ring **ring, size_t bytes, bool needs_black_box,
                   struct ct_error *error);
void ct_ring_destroy(struct ct_ring *ring);

/* For a ring from before the black box. Its address stays, and nobody may write it meanwhile. */
int ct_ring_move_into_black_box(struct ct_ring *ring, struct ct_error *error);

static inline struct ct_ring *ct_ring_next(const struct ct_ring *ring)
{
    /* Pairs with the release in move_on(): this ring is complete, and the next is set up. */
    return __atomic_load_n(&ring->next, __ATOMIC_ACQUIRE);
}

static inline const uint64_t *ct_ring_head(const struct ct_ring *ring)
{
    /* Pairs with the release in cactus_trace_publish_() and in ct_producer_publish(). */
    return __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE);
}

/* For the drain. Relaxed, since it is the drain that writes the tail. */
static inline const uint64_t *ct_ring_tail(const struct ct_ring *ring)
{
    return __atomic_load_n(&ring->tail, __ATOMIC_RELAXED);
}

static inline void ct_ring_consume(struct ct_ring *ring, const uint64_t *tail)
{
    /* Pairs with the acquire in free_words(): the owner may overwrite what lies before. */
    __atomic_store_n(&ring->tail, (uint64_t *)tail, __ATOMIC_RELEASE);
}

static inline size_t ct_ring_words(const struct ct_ring *ring)
{
    return (size_t)(ring->end - ring->data);
}

static inline size_t ct_ring_distance(const struct ct_ring *ring, const uint64_t *from,
                                      const uint64_t *to)
{
    return to >= from ? (size_t)(to - from) : ct_ring_words(ring) - (size_t)(from - to);
}

static inline enum ct_ring_state ct_ring_state(const struct ct_ring *ring)
{
    /* Pairs with the release in ct_ring_set_state(), after `tid` or the thread's last record. */
    return (enum ct_ring_state)__atomic_load_n(&ring->state, __ATOMIC_ACQUIRE);
}

static inline void ct_ring_set_state(struct ct_ring *ring, enum ct_ring_state state)
{
    __atomic_store_n(&ring->state, (int)state, __ATOMIC_RELEASE);
}

static inline struct ct_loss_counter ct_loss_counter_read(const struct ct_loss_counter *counter)
{
    struct ct_loss_counter copy;

    /* These pair with the release in count_loss(), and so cover its tick and earlier records. */
    copy.spans = __atomic_load_n(&counter->spans, __ATOMIC_ACQUIRE);
    copy.events = __atomic_load_n(&counter->events, __ATOMIC_ACQUIRE);
    copy.tick = __atomic_load_n(&counter->tick, __ATOMIC_RELAXED);
    return copy;
}
