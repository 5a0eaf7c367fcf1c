#include "record/producer.h"

#include <cactus_trace/cursor.h>
#include <string.h>

#include "record/clock.h"
#include "record/registry.h"

CT_THREAD_LOCAL struct cactus_trace_cursor_ cactus_trace_thread_;
static CT_THREAD_LOCAL struct ct_producer producer;

struct ct_producers ct_producers;

static void use_ring(struct ct_ring *ring)
{
    producer.ring = ring;
    producer.after_omitted_phase = NULL;
    cactus_trace_thread_.next = ring ? __atomic_load_n(&ring->head, __ATOMIC_RELAXED) : NULL;
    cactus_trace_thread_.limit = NULL;
}

/* `state` is a ring, 0 or CACTUS_TRACE_BUSY_. The barriers order it for this thread's handlers. */
static void set_cursor_ring(uintptr_t state)
{
    CACTUS_TRACE_BARRIER_();
    cactus_trace_thread_.ring = state;
    CACTUS_TRACE_BARRIER_();
}

/* The thread is busy, and `ring` is CT_RING_TAKEN. */
static void move_on(struct ct_ring *ring)
{
    struct ct_ring *old = producer.ring;

    ring->tid = ct_own_tid();
    ring->previous = old;
    if (old) {
        /* Only this thread writes these. Relaxed: the release below publishes them. */
        memcpy(ring->name, old->name, sizeof ring->name);
        __atomic_store_n(&ring->name_serial, old->name_serial, __ATOMIC_RELAXED);
        __atomic_store_n(&ring->registered, old->registered, __ATOMIC_RELAXED);
        __atomic_store_n(&ring->is_watched, old->is_watched, __ATOMIC_RELAXED);
    }
    ct_ring_set_state(ring, CT_RING_OWNED);
    use_ring(ring);

    /* From here on, a signal handler counts its losses in the new ring. */
    CACTUS_TRACE_BARRIER_();

    if (old) /* pairs with the acquire in ct_ring_next() */
        __atomic_store_n(&old->next, ring, __ATOMIC_RELEASE);
    else /* pairs with the acquire in ct_ring_readers_start_pass() */
        __atomic_fetch_add(&ct_producers.first_rings, 1, __ATOMIC_RELEASE);
}

static void claim_first_ring(void)
{
    struct ct_ring *ring = ct_pool_claim();
    /* Pairs with the release in ct_pooled_threads_watch(). */
    void (*on_first_claim)(void) = __atomic_load_n(&ct_producers.on_first_claim, __ATOMIC_ACQUIRE);

    if (!ring)
        return;
    move_on(ring);
    if (on_first_claim)
        on_first_claim();
}

struct ct_producer *ct_producer_enter(void)
{
    if (cactus_trace_thread_.ring == CACTUS_TRACE_BUSY_)
        return NULL;
    set_cursor_ring(CACTUS_TRACE_BUSY_);

    uint32_t window = __atomic_load_n(&ct_producers.window, __ATOMIC_RELAXED);

    if (CT_UNLIKELY(producer.window != window)) {
        producer.window = window;
        producer.gap = (struct ct_ring_gap){0};
        producer.after_omitted_phase = NULL;
        producer.losing = producer.entry_is_pending = false;
        producer.knows_fibers = producer.in_fiber = false;
    }
    if (CT_UNLIKELY(!producer.ring))
        claim_first_ring();
    return &producer;
}

static size_t free_words(const struct ct_ring *ring)
{
    /* Pairs with the release in ct_ring_consume(). */
    const uint64_t *tail = __atomic_load_n(&ring->tail, __ATOMIC_ACQUIRE);

    /* One word stays empty, so that a full ring does not look like an empty one. */
    return ct_ring_words(ring) - 1 - ct_ring_distance(ring, tail, cactus_trace_thread_.next);
}

static bool has_gap(const struct ct_producer *self)
{
    return self->losing || self->entry_is_pending || !ct_ring_gap_is_balanced(&self->gap);
}

/* How far the header's code may go without meeting the ring's end or its reserve. */
static uint64_t *inline_limit(const struct ct_ring *ring)
{
    uint64_t *next = cactus_trace_thread_.next;
    size_t room = free_words(ring);

    room = room > ring->reserve ? room - ring->reserve : 0;
    room = CT_MIN(room, (size_t)(ring->end - next) - 1);
    return room > CACTUS_TRACE_INLINE_WORDS_ ? next + room - CACTUS_TRACE_INLINE_WORDS_ : NULL;
}

void ct_producer_leave(struct ct_producer *self)
{
    if (!self->ring || has_gap(self))
        cactus_trace_thread_.limit = NULL;
    else if ((uintptr_t)cactus_trace_thread_.next >= (uintptr_t)cactus_trace_thread_.limit)
        cactus_trace_thread_.limit = inline_limit(self->ring);
    set_cursor_ring((uintptr_t)self->ring);
}

/* Contiguous room that leaves `spare` words free. The ring's last word is kept for CT_IS_WRAP. */
static uint64_t *find_room(const struct ct_ring *ring, size_t words, size_t spare)
{
    uint64_t *next = cactus_trace_thread_.next;
    size_t to_end = (size_t)(ring->end - next);
    size_t skipped = words < to_end ? 0 : to_end;

    if (free_words(ring) < skipped + words + spare)
        return NULL;
    if (!skipped)
        return next;
    *next = CT_IS_WRAP; /* NOLINT(clang-analyzer-core.NullDereference): there is a ring */
    producer.after_omitted_phase = NULL;
    cactus_trace_thread_.limit = NULL;
    return ring->data;
}

static uint64_t *put_gap(uint64_t *out, const struct ct_ring *ring, struct ct_ring_gap *gap)
{
    gap->lost = ct_loss_counter_read(&ring->full);
    *out = CT_IS_GAP;
    memcpy(out + 1, gap, sizeof *gap);
    *gap = (struct ct_ring_gap){0};
    return out + CT_RING_GAP_WORDS;
}

static uint64_t *room_after_gap(struct ct_producer *self, size_t words, enum ct_reserve_use use)
{
    const struct ct_ring *ring = self->ring;
    size_t pending =
        CT_RING_GAP_WORDS + (self->entry_is_pending ? CT_RING_GAP_WORDS + CT_FIBER_ENTRY_WORDS : 0);

    /* A gap never takes the reserve's last half, which is for ends alone. */
    uint64_t *out = find_room(ring, pending + words, ring->reserve / (use == CT_NEW ? 1 : 2));

    if (!out) {
        /* An end may go ahead of a gap that does not change the nesting. */
        bool alone = use == CT_CLOSING && !self->entry_is_pending;

        return alone && ct_ring_gap_is_balanced(&self->gap) ? find_room(ring, words, 0) : NULL;
    }
    if (self->entry_is_pending) {
        if (self->entry_unloads != __atomic_load_n(&ct_producers.unloads, __ATOMIC_RELAXED))
            self->entry.site = NULL;
        out = ct_fiber_entry_put(put_gap(out, ring, &self->before_entry), &self->entry);
    }
    self->losing = self->entry_is_pending = false;
    return put_gap(out, ring, &self->gap);
}

static uint64_t *room_in_ring(struct ct_producer *self, size_t words, enum ct_reserve_use use)
{
    if (has_gap(self))
        return room_after_gap(self, words, use);
    return find_room(self->ring, words, use == CT_NEW ? self->ring->reserve : 0);
}

uint64_t *ct_producer_room(struct ct_producer *self, size_t words, enum ct_reserve_use use)
{
    uint64_t *next = cactus_trace_thread_.next;

    /* The limit is set only with no gap pending, and saves reading the drain's cache line. */
    if (CT_LIKELY((uintptr_t)next + words * sizeof *next < (uintptr_t)cactus_trace_thread_.limit &&
                  !has_gap(self)))
        return next;
    if (!self->ring)
        return NULL;

    /* Pairs with the release in offer_ring(). */
    struct ct_ring *other = __atomic_load_n(&self->ring->offer, __ATOMIC_ACQUIRE);
    uint64_t *room = other ? NULL : room_in_ring(self, words, use);

    if (!room && !other && self->ring->is_elastic)
        other = ct_pool_claim_more_room();
    if (!other)
        return room;
    other->is_elastic = true;
    move_on(other);
    return room_in_ring(self, words, use);
}

void ct_producer_publish(struct ct_producer *self, uint64_t *end)
{
    cactus_trace_thread_.next = end;
    /* Pairs with the acquire in ct_ring_head(). */
    __atomic_store_n(&self->ring->head, end, __ATOMIC_RELEASE);
}

static void count_loss(struct ct_loss_counter *counter, bool span, bool note_tick)
{
    if (note_tick)
        __atomic_store_n(&counter->tick, ct_tick(), __ATOMIC_RELAXED);
    /* Pairs with the acquires in ct_loss_counter_read(). A signal handler may add to it too. */
    __atomic_fetch_add(span ? &counter->spans : &counter->events, 1, __ATOMIC_RELEASE);
}

static void lose_without_ring(bool span)
{
    if (!producer.ringless) {
        uint32_t index = __atomic_fetch_add(&ct_producers.ringless_count, 1, __ATOMIC_RELAXED);

        producer.ringless = &ct_producers.ringless[index % CT_RINGLESS_MAX];
    }
    __atomic_store_n(&producer.ringless->tid, ct_own_tid(), __ATOMIC_RELAXED);
    count_loss(&producer.ringless->lost, span, true);
}

void ct_producer_lose(struct ct_producer *self, bool span)
{
    if (!self->ring) {
        lose_without_ring(span);
        return;
    }
    count_loss(&self->ring->full, span, !self->losing);
    self->losing = true;
}

void ct_producer_lose_nested(bool span)
{
    if (producer.ring && !producer.is_suspended)
        count_loss(&producer.ring->nested, span, true);
    else
        lose_without_ring(span);
}

bool ct_producer_set_watched(void)
{
    struct ct_producer *self = ct_producer_enter();

    if (!self)
        return false;
    if (self->ring) /* relaxed: the drain looks again at each pass */
        __atomic_store_n(&self->ring->is_watched, true, __ATOMIC_RELAXED);
    ct_producer_leave(self);
    return self->ring != NULL;
}

struct ct_ring *ct_producer_ring(void)
{
    return producer.ring;
}

bool ct_producer_move_on(struct ct_ring *ring)
{
    set_cursor_ring(CACTUS_TRACE_BUSY_);

    bool had_ring = producer.ring != NULL;

    move_on(ring);
    ct_producer_leave(&producer);
    return had_ring;
}

struct ct_ring *ct_producer_give_up_ring(void)
{
    set_cursor_ring(CACTUS_TRACE_BUSY_);

    struct ct_ring *ring = producer.ring;

    use_ring(NULL);
    ct_producer_leave(&producer);
    return ring;
}

void ct_producer_suspend(void)
{
    /* A signal handler that interrupted a record may fork. That record's thread stays busy. */
    producer.was_busy = cactus_trace_thread_.ring == CACTUS_TRACE_BUSY_;
    producer.is_suspended = true;
    set_cursor_ring(CACTUS_TRACE_BUSY_);
}

void ct_producer_resume(void)
{
    if (producer.is_suspended && !producer.was_busy)
        set_cursor_ring((uintptr_t)producer.ring);
    producer.is_suspended = false;
}

void ct_producer_forget(void)
{
    producer = (struct ct_producer){0};
    cactus_trace_thread_ = (struct cactus_trace_cursor_){0};
}
