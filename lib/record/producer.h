/*
 * The producer is a thread's side of its ring, as the slow path uses it. All of it is real-time
 * safe.
 *
 * What cannot be written is summed up in a gap (ring_gap.h), which goes into the ring ahead of the
 * next record that can. While a gap is pending, the cursor's limit is NULL. That sends every record
 * to the slow path, so that the end of an omitted span is omitted too.
 */
#pragma once

#include "record/ring_gap.h"

#define CT_RINGLESS_MAX 256
#define CT_FIBER_BUCKETS 1024

/* The losses of a thread with no ring. Entries are reused, and their counts are never reset. */
struct ct_ringless_thread {
    struct ct_loss_counter lost;
    int32_t tid;
};

/* What all producers share. Accesses are atomic, and relaxed unless they say otherwise. */
struct ct_producers {
    uint32_t window;           /* counts windows: a gap from an earlier one is discarded */
    uint32_t unloads;          /* counts dlclose calls: a site from before one may be unmapped */
    uint32_t category_changes; /* after one, a loop may be silent only because it is muted */
    bool paused;               /* gates may be set, but the window has yet to open, or has closed */
    void (*on_first_claim)(void); /* real-time safe, or NULL: a thread has a ring from the pool */
    uint32_t first_rings;         /* counts the times that a thread with no ring got one */
    uint32_t ringless_count;
    struct ct_ringless_thread ringless[CT_RINGLESS_MAX];
    /* By a hash of a fiber's id: how often it was left with begins or ends still in a gap. */
    uint32_t fiber_losses[CT_FIBER_BUCKETS];
};

extern struct ct_producers ct_producers;

static inline bool ct_producers_are_paused(void)
{
    /* Pairs with the release in switch_at_once(): who reads false sees every gate set. */
    return __atomic_load_n(&ct_producers.paused, __ATOMIC_ACQUIRE);
}

/* A CT_IS_FIBER_ENTER record. */
struct ct_fiber_entry {
    const struct cactus_trace_site_ *site;
    uint64_t tick;
    uint64_t id;
    uint64_t loss_count;
};

#define CT_FIBER_ENTRY_WORDS 4

static inline uint64_t *ct_fiber_entry_put(uint64_t *out, const struct ct_fiber_entry *entry)
{
    out[0] = (uintptr_t)entry->site + CT_IS_FIBER_ENTER;
    out[1] = entry->tick;
    out[2] = entry->id;
    out[3] = entry->loss_count;
    return out + CT_FIBER_ENTRY_WORDS;
}

struct ct_producer {
    struct ct_ring *ring;
    struct ct_ringless_thread *ringless;
    bool is_suspended, was_busy; /* see ct_producer_suspend() */
    uint32_t window;
    bool losing; /* in a run of losses whose first tick has been noted */
    struct ct_ring_gap gap;
    const uint64_t *after_omitted_phase; /* the end of the last record, if that stands for one */
    bool omitted_phase_was_lost;

    bool knows_fibers; /* it has entered or left one in this window */
    bool in_fiber;
    bool entry_is_pending;  /* there was no room for `entry`; `gap` is then the fiber's */
    uint32_t entry_unloads; /* ct_producers.unloads at that time */
    struct ct_fiber_entry entry;
    struct ct_ring_gap before_entry; /* the thread's own gap, while the entry is pending */
};

/*
 * Marks the thread busy, and gets it a ring if it has none and the pool has. NULL in a signal
 * handler that interrupted a record, which can only call ct_producer_lose_nested().
 */
struct ct_producer *ct_producer_enter(void);
void ct_producer_leave(struct ct_producer *self);

enum ct_reserve_use {
    CT_NEW,     /* must leave the ring's reserve alone */
    CT_URGENT,  /* may use half of it */
    CT_CLOSING, /* ends something that was recorded, and may use it all */
};

/* Room for a record, after any pending gap; or NULL. Follow it with ct_producer_publish(). */
uint64_t *ct_producer_room(struct ct_producer *self, size_t words, enum ct_reserve_use use);
void ct_producer_publish(struct ct_producer *self, uint64_t *end);

/* Each counts one lost span, or one other event. */
void ct_producer_lose(struct ct_producer *self, bool span);
void ct_producer_lose_nested(bool span);

/* Has the drain follow a thread that has not registered. False if there is no ring for it. */
bool ct_producer_set_watched(void);

/* For set-up calls: the calling thread's ring, or NULL. */
struct ct_ring *ct_producer_ring(void);

/* Moves the calling thread on to a ring that is CT_RING_TAKEN. False if it had none before. */
bool ct_producer_move_on(struct ct_ring *ring);

/* Takes the calling thread's ring away, and returns it or NULL. */
struct ct_ring *ct_producer_give_up_ring(void);

/*
 * Around a fork, whose child has no mapping of a ring in the black box. Meanwhile the calling
 * thread's records are dropped, and counted outside its ring.
 */
void ct_producer_suspend(void);
void ct_producer_resume(void);

/* In the child of a fork. */
void ct_producer_forget(void);
