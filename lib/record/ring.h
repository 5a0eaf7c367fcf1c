/* One thread's ring: it alone writes, and the drain alone reads. abi.h has the records. */
#ifndef CT_RECORD_RING_H
#define CT_RECORD_RING_H

#include <cactus_trace/abi.h>
#include <stdbool.h>

#include "base/error.h"

#define CT_RING_MIN (16 * CT_KIB)
#define CT_RING_MAX (4096 * CT_MIB)
#define CT_THREAD_NAME_MAX 80

/* Two cache lines, since the prefetcher works on pairs. */
#define CT_CACHE_ALIGNED _Alignas(128)

/* The records that only the library writes. */
enum ct_private_kind {
    CT_IS_MUTED_ASYNC_END = CACTUS_TRACE_IS_PRIVATE_, /* tick, id */
    CT_IS_FIBER_ENTER = 48,                           /* tick, id, the fiber's damage count */
    CT_IS_FIBER_LEAVE = 50,                           /* tick */
    CT_IS_MUTED_NEXT = 52,                            /* tick */
    CT_IS_LOST_NEXT = 54,                             /* tick */
    CT_IS_GAP = 56,                                   /* struct ct_ring_gap */
    CT_IS_WRAP = 58,                                  /* the next record is at the start */
};

/* In a text's word of length. */
#define CT_TEXT_LENGTH_MASK 0xFFFFU
#define CT_TEXT_WAS_CUT 0x10000U
#define CT_TEXT_IS_NULL 0x20000U

static inline size_t ct_words_for(size_t bytes)
{
    return (bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

/* Lost events since the ring was handed out, and the tick of the first in the latest run. */
struct ct_loss_counter {
    uint64_t tick;
    uint64_t spans;
    uint64_t events;
};

/* What a thread could not write, or left out for its category, in the order in which it applies. */
struct ct_ring_gap {
    struct ct_loss_counter lost;
    uint64_t scopes; /* a bit for each of the first begins, the last lowest: set for a scope */
    uint32_t ends;   /* of spans that began before the gap */
    uint32_t begins; /* of spans that are still open */
    uint16_t left_fiber;
    uint16_t phase; /* CT_IS_MUTED_NEXT or CT_IS_LOST_NEXT: it comes between the ends and begins */
    uint32_t begins_were_lost;
};

#define CT_GAP_KINDS 63 /* how many begins have a bit; any end closes a deeper one */
#define CT_GAP_WORDS (1 + sizeof(struct ct_ring_gap) / sizeof(uint64_t))

enum ct_ring_state {
    CT_RING_POOLED, /* waiting for a thread that never registers */
    CT_RING_SPARE,  /* waiting for one that does */
    CT_RING_TAKEN,  /* by a thread that is still registering; the drain does not look yet */
    CT_RING_OWNED,
    CT_RING_LEFT, /* its thread is done with it */
};

struct ct_ring {
    /* The owner writes these. */
    CT_CACHE_ALIGNED uint64_t *head;
    struct ct_loss_counter full;
    struct ct_loss_counter nested; /* lost in signal handlers that interrupted a record */

    /* The drain writes these. */
    CT_CACHE_ALIGNED uint64_t *tail;
    void *reader;

    CT_CACHE_ALIGNED uint64_t *data;
    uint64_t *end;
    size_t reserve; /* words kept for the ends of spans */
    size_t bytes;
    struct ct_ring *next; /* in the registry */
    int state;
    int32_t tid;
    bool registered;      /* its thread says when it exits; of others the drain asks the kernel */
    uint32_t name_serial; /* counts changes; the name itself is under CT_LOCK_RINGS */
    char name[CT_THREAD_NAME_MAX];
};

_Static_assert(offsetof(struct ct_ring, head) == 0, "the inline code writes the head");

/* The size that a request for `bytes` gets. */
size_t ct_ring_size(size_t bytes);

/* Every page is resident, and stays so across a fork. */
int ct_ring_create(struct ct_ring **ring, size_t bytes, struct ct_error *error);
void ct_ring_destroy(struct ct_ring *ring);

static inline const uint64_t *ct_ring_head(const struct ct_ring *ring)
{
    /* Pairs with the release in cactus_trace_publish_() and in ct_producer_publish(). */
    return __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE);
}

static inline void ct_ring_consume(struct ct_ring *ring, const uint64_t *tail)
{
    /* Pairs with the acquire in free_words(): the drain is done with what lies before. */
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
    /* Pairs with the release in ct_ring_set_state(): it shows `tid`, or the thread's last record.
     */
    return (enum ct_ring_state)__atomic_load_n(&ring->state, __ATOMIC_ACQUIRE);
}

static inline void ct_ring_set_state(struct ct_ring *ring, enum ct_ring_state state)
{
    __atomic_store_n(&ring->state, (int)state, __ATOMIC_RELEASE);
}

static inline struct ct_loss_counter ct_loss_counter_read(const struct ct_loss_counter *tally)
{
    struct ct_loss_counter copy;

    /* These pair with the releases in count_loss(): they show the tick and the records before. */
    copy.spans = __atomic_load_n(&tally->spans, __ATOMIC_ACQUIRE);
    copy.events = __atomic_load_n(&tally->events, __ATOMIC_ACQUIRE);
    copy.tick = __atomic_load_n(&tally->tick, __ATOMIC_RELAXED);
    return copy;
}

#endif
