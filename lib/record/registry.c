#include "record/registry.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>
#include <urcu/urcu-mb.h>

#include "base/lock.h"
#include "base/text.h"

#define SPARES_MAX 4
#define POOL_GROWTH_MAX 56

/* Changed under CT_LOCK_RINGS, and read by the drain under RCU. */
static struct ct_ring *rings;
static bool reading;

static struct {
    struct ct_ring *slots[CT_POOL_MAX]; /* filled under CT_LOCK_RINGS, emptied by any thread */
    size_t size;                        /* how many slots are in use */
    size_t grown;
    size_t bytes;
} pool;

/*
 * liburcu orders the drain's walk before the unlinker's free, but the thread sanitizer cannot see
 * that. The drain's release of this pairs with the unlinker's acquire, which says the same.
 */
static unsigned walks;

void ct_registry_visit(void (*visit)(struct ct_ring *ring, void *context), void *context)
{
    /* A reader must not be registered with liburcu across a fork, so fork waits for this lock. */
    ct_lock(CT_LOCK_WALK);
    urcu_mb_register_thread();
    urcu_mb_read_lock();
    /* The acquires pair with the releases in add() and destroy(). */
    for (struct ct_ring *ring = __atomic_load_n(&rings, __ATOMIC_ACQUIRE); ring;
         ring = __atomic_load_n(&ring->next, __ATOMIC_ACQUIRE))
        if (ct_ring_state(ring) >= CT_RING_OWNED)
            visit(ring, context);
    __atomic_fetch_add(&walks, 1, __ATOMIC_RELEASE);
    urcu_mb_read_unlock();
    urcu_mb_unregister_thread();
    ct_unlock(CT_LOCK_WALK);
}

static void add(struct ct_ring *ring)
{
    ring->next = rings;
    __atomic_store_n(&rings, ring, __ATOMIC_RELEASE);
}

static void destroy(struct ct_ring *ring)
{
    struct ct_ring **link = &rings;

    while (*link != ring)
        link = &(*link)->next;
    __atomic_store_n(link, ring->next, __ATOMIC_RELEASE);
    urcu_mb_synchronize_rcu();
    (void)__atomic_load_n(&walks, __ATOMIC_ACQUIRE);
    ct_ring_destroy(ring);
}

static struct ct_ring *find(enum ct_ring_state state, size_t bytes)
{
    struct ct_ring *ring = rings;

    while (ring && (ct_ring_state(ring) != state || ring->bytes != bytes))
        ring = ring->next;
    return ring;
}

/* Slots are only hints until one is exchanged, so these loads are relaxed. */
static struct ct_ring *peek(size_t slot)
{
    return __atomic_load_n(&pool.slots[slot], __ATOMIC_RELAXED);
}

static size_t pool_size(void)
{
    return __atomic_load_n(&pool.size, __ATOMIC_RELAXED);
}

static struct ct_ring *take(size_t slot)
{
    /* Pairs with the release in offer(): the ring is ready for a new owner. */
    return peek(slot) ? __atomic_exchange_n(&pool.slots[slot], NULL, __ATOMIC_ACQUIRE) : NULL;
}

static bool offer(struct ct_ring *ring)
{
    for (size_t slot = 0; slot < pool.size && ring->bytes == pool.bytes; slot++) {
        if (!peek(slot)) {
            ct_ring_set_state(ring, CT_RING_POOLED);
            __atomic_store_n(&pool.slots[slot], ring, __ATOMIC_RELEASE);
            return true;
        }
    }
    return false;
}

static void clear(struct ct_loss_counter *tally)
{
    /* Relaxed: the next owner gets the ring through the pool's slot or the lock. */
    __atomic_store_n(&tally->spans, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&tally->events, 0, __ATOMIC_RELAXED);
}

static void retire(struct ct_ring *ring)
{
    struct ct_ring *oldest_spare = NULL;
    size_t spares = 0;

    ct_ring_consume(ring, ct_ring_head(ring));
    clear(&ring->full);
    clear(&ring->nested);
    ring->reader = NULL;
    ring->name[0] = '\0';
    __atomic_store_n(&ring->name_serial, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&ring->registered, false, __ATOMIC_RELAXED);
    if (offer(ring))
        return;
    for (struct ct_ring *other = rings; other; other = other->next) {
        if (ct_ring_state(other) == CT_RING_SPARE) {
            oldest_spare = other;
            spares++;
        }
    }
    ct_ring_set_state(ring, CT_RING_SPARE);
    if (pool.bytes == 0)
        destroy(ring); /* shut down */
    else if (spares >= SPARES_MAX)
        destroy(oldest_spare);
}

void ct_registry_retire(struct ct_ring *ring)
{
    ct_lock(CT_LOCK_RINGS);
    retire(ring);
    ct_unlock(CT_LOCK_RINGS);
}

void ct_registry_leave(struct ct_ring *ring)
{
    ct_lock(CT_LOCK_RINGS);
    if (reading)
        ct_ring_set_state(ring, CT_RING_LEFT);
    else
        retire(ring);
    ct_unlock(CT_LOCK_RINGS);
}

bool ct_registry_thread_is_gone(const struct ct_ring *ring)
{
    enum ct_ring_state state = ct_ring_state(ring);

    /* Relaxed: asking the kernel about a thread that has just registered does no harm. */
    if (state != CT_RING_OWNED || __atomic_load_n(&ring->registered, __ATOMIC_RELAXED))
        return state == CT_RING_LEFT;
    return tgkill(getpid(), ring->tid, 0) != 0 && errno == ESRCH;
}

static void retire_the_gone(void)
{
    for (struct ct_ring *ring = rings; ring;) {
        bool gone = ct_registry_thread_is_gone(ring);

        if (gone)
            retire(ring);
        ring = gone ? rings : ring->next; /* retiring may have freed any ring */
    }
}

void ct_registry_set_reading(bool now_reading)
{
    ct_lock(CT_LOCK_RINGS);
    reading = now_reading;
    retire_the_gone();
    ct_unlock(CT_LOCK_RINGS);
}

int32_t ct_own_tid(void)
{
    clockid_t clock = 0;

    /* The id of a thread's CPU clock holds its thread id, and takes no system call to get. */
    pthread_getcpuclockid(pthread_self(), &clock);
    return ~(clock >> 3);
}

static struct ct_ring *own(struct ct_ring *ring, enum ct_ring_state state)
{
    ring->tid = ct_own_tid();
    ct_ring_set_state(ring, state);
    return ring;
}

struct ct_ring *ct_registry_take_spare(size_t bytes)
{
    ct_lock(CT_LOCK_RINGS);
    struct ct_ring *ring = find(CT_RING_SPARE, bytes);
    if (ring)
        own(ring, CT_RING_TAKEN);
    ct_unlock(CT_LOCK_RINGS);
    return ring;
}

int ct_registry_take_new(struct ct_ring **ring, size_t bytes, struct ct_error *error)
{
    int code = ct_ring_create(ring, bytes, error);

    if (code)
        return code;
    ct_lock(CT_LOCK_RINGS);
    add(own(*ring, CT_RING_TAKEN));
    ct_unlock(CT_LOCK_RINGS);
    return 0;
}

bool ct_registry_has_left(size_t bytes)
{
    ct_lock(CT_LOCK_RINGS);
    bool found = find(CT_RING_LEFT, bytes) != NULL;
    ct_unlock(CT_LOCK_RINGS);
    return found;
}

void ct_registry_set_name(struct ct_ring *ring, const char *name)
{
    ct_lock(CT_LOCK_RINGS);
    ct_text_set(ring->name, sizeof ring->name, name ? name : "");
    __atomic_store_n(&ring->registered, true, __ATOMIC_RELAXED);
    /* Relaxed, like its load below: the lock orders the name itself. */
    __atomic_store_n(&ring->name_serial, ring->name_serial + 1, __ATOMIC_RELAXED);
    ct_unlock(CT_LOCK_RINGS);
}

bool ct_registry_get_name(const struct ct_ring *ring, uint32_t *serial,
                          char name[CT_THREAD_NAME_MAX])
{
    if (*serial == __atomic_load_n(&ring->name_serial, __ATOMIC_RELAXED))
        return false;
    ct_lock(CT_LOCK_RINGS);
    memcpy(name, ring->name, sizeof ring->name);
    *serial = ring->name_serial;
    ct_unlock(CT_LOCK_RINGS);
    return true;
}

static int add_to_pool(struct ct_error *error)
{
    struct ct_ring *ring;
    int code = ct_ring_create(&ring, pool.bytes, error);

    if (code)
        return code;
    ct_lock(CT_LOCK_RINGS);
    add(ring);
    __atomic_store_n(&pool.size, pool.size + 1, __ATOMIC_RELAXED);
    offer(ring);
    ct_unlock(CT_LOCK_RINGS);
    return 0;
}

int ct_pool_fill(size_t count, size_t bytes, struct ct_error *error)
{
    int code = 0;

    ct_lock(CT_LOCK_RINGS);
    pool.bytes = bytes;
    pool.grown = 0;
    ct_unlock(CT_LOCK_RINGS);
    while (code == 0 && pool_size() < count)
        code = add_to_pool(error);
    return code;
}

void ct_pool_grow(void)
{
    struct ct_error ignored; /* the thread's loss is reported in any case */

    if (pool_size() && pool_size() < CT_POOL_MAX && pool.grown++ < POOL_GROWTH_MAX)
        add_to_pool(&ignored);
}

static size_t free_in_pool(void)
{
    size_t count = 0;

    for (size_t slot = 0; slot < pool_size(); slot++)
        count += peek(slot) != NULL;
    return count;
}

bool ct_pool_is_low(void)
{
    return 2 * free_in_pool() < pool_size();
}

bool ct_pool_is_empty(void)
{
    return free_in_pool() == 0;
}

struct ct_ring *ct_pool_claim(void)
{
    size_t size = pool_size();

    for (size_t slot = 0; slot < size; slot++) {
        struct ct_ring *ring = take(slot);

        if (ring)
            return own(ring, CT_RING_OWNED);
    }
    return NULL;
}

void ct_registry_trim(void)
{
    ct_lock(CT_LOCK_RINGS);
    for (size_t slot = 0; slot < pool.size; slot++) {
        struct ct_ring *ring = take(slot);

        if (ring)
            destroy(ring);
    }
    __atomic_store_n(&pool.size, 0, __ATOMIC_RELAXED);
    pool.bytes = 0;
    retire_the_gone();
    for (struct ct_ring *ring = rings, *next; ring; ring = next) {
        next = ring->next;
        if (ct_ring_state(ring) == CT_RING_SPARE)
            destroy(ring);
    }
    ct_unlock(CT_LOCK_RINGS);
}

void ct_registry_forget(void)
{
    for (struct ct_ring *next; rings; rings = next) {
        next = rings->next;
        ct_ring_destroy(rings);
    }
    memset(&pool, 0, sizeof pool);
    reading = false;
}
