#include "collect/ring_sizing.h"

#include "record/memlock_limit.h"
#include "record/registry.h"

#define PERIOD_MAX (20 * CT_MS)
#define PERIOD_MIN (250 * CT_US)

/* Even an idle ring is read after this many ns for each word of room, in case of a sudden burst. */
#define NS_PER_WORD 64

/* A thread that has had a ring of the pool for this long is not short-lived. */
#define TOP_UP_AFTER (100 * CT_MS)

static uint64_t since_last_pass(const struct ct_drain *drain)
{
    return CT_MAX(drain->timebase.to.ns - drain->timebase.from.ns, PERIOD_MIN);
}

static uint64_t period_for_idle(uint64_t words)
{
    return CT_MAX(words * NS_PER_WORD, CT_MS);
}

uint64_t ct_ring_sizing_period(const struct ct_drain *drain)
{
    const struct ct_pool_shape pool = ct_pool_shape();
    const uint64_t pooled =
        pool.is_elastic ? ct_pool_free_rings() * pool.bytes / sizeof(uint64_t) : 0;
    uint64_t period = CT_MIN(2 * drain->period, PERIOD_MAX);

    /* A thread that the drain has not seen yet has only the pool. */
    if (pool.is_elastic && pool.count)
        period = CT_MIN(period, period_for_idle(pooled));
    for (size_t i = 0; i < drain->reader_count; i++) {
        const struct ct_ring_reader *reader = drain->readers[i];
        const struct ct_ring *ring = ct_ring_reader_newest(reader);
        const uint64_t words = ct_ring_words(ring);

        /* Aim to come back before the ring is a quarter full. */
        if (reader->backlog)
            period = CT_MIN(period,
                            ct_multiply_divide(since_last_pass(drain), words / 4, reader->backlog));
        period = CT_MIN(period, period_for_idle(words + (ring->is_elastic ? pooled : 0)));

        /* Threads are exiting, and the pool needs their rings back. */
        if (reader->thread_is_gone && ct_pool_is_low())
            period = CT_MIN(period, CT_MS);
    }
    return CT_MAX(period, PERIOD_MIN);
}

/*
 * The ring size that suits the thread's rate. That stays `bytes` unless the thread writes more than
 * an eighth of it in PERIOD_MAX. It is then 32 times what it writes, up to CT_RING_DEFAULT.
 */
static size_t wanted_bytes(const struct ct_drain *drain, const struct ct_ring_reader *reader,
                           size_t bytes)
{
    const uint64_t elapsed = CT_MAX(since_last_pass(drain), PERIOD_MAX / 4);
    const uint64_t in_period = reader->backlog * sizeof(uint64_t) * PERIOD_MAX / elapsed;
    size_t wanted = bytes;

    while (in_period > bytes / 8 && wanted < 32 * in_period && 2 * wanted <= CT_RING_DEFAULT)
        wanted *= 2;
    return wanted;
}

/*
 * A program that has locked its memory keeps half of what it may still map. So does one that could
 * still lock it, unless the thread is close to losing events.
 */
static size_t affordable_bytes(size_t wanted, bool is_urgent)
{
    const struct ct_lockable lockable = ct_lockable();

    while ((lockable.is_locked || !is_urgent) && wanted > lockable.bytes / 2)
        wanted /= 2;
    return wanted;
}

static void offer_ring(const struct ct_drain *drain, struct ct_ring_reader *reader)
{
    struct ct_ring *ring = ct_ring_reader_newest(reader);
    const struct ct_pool_shape pool = ct_pool_shape();
    const bool is_urgent =
        2 * reader->backlog * sizeof(uint64_t) > ring->bytes + pool.count * pool.bytes;

    if (!ring->is_elastic || ring->offer || (reader->was_refused_room && !is_urgent))
        return;

    size_t bytes = wanted_bytes(drain, reader, ring->bytes);

    if (bytes == ring->bytes)
        return;
    bytes = affordable_bytes(bytes, is_urgent);

    struct ct_ring *larger = bytes > ring->bytes ? ct_registry_take_spare(bytes) : NULL;

    if (!larger && (bytes <= ring->bytes || ct_registry_take_new(&larger, bytes, CT_IGNORE_ERROR)))
        reader->was_refused_room = true;
    else /* pairs with the acquire in ct_producer_room() */
        __atomic_store_n(&ring->offer, larger, __ATOMIC_RELEASE);
}

void ct_ring_sizing_supply(struct ct_drain *drain)
{
    const struct ct_pool_shape pool = ct_pool_shape();

    for (size_t i = 0; i < drain->reader_count; i++) {
        struct ct_ring_reader *reader = drain->readers[i];

        if (reader->thread_is_gone)
            continue;
        offer_ring(drain, reader);
        if (reader->found_at == CT_NEVER || drain->timebase.to.ns - reader->found_at < TOP_UP_AFTER)
            continue;
        reader->found_at = CT_NEVER;
        if (pool.is_elastic && reader->ring->bytes == pool.bytes &&
            affordable_bytes(pool.bytes, false) == pool.bytes)
            ct_registry_top_up_pool();
    }
}
