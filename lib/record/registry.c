#define URCU_INLINE_SMALL_FUNCTIONS
#include "record/registry.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <urcu/rculist.h>
#include <urcu/static/urcu-mb.h>
#include <urcu/urcu-mb.h>

#include "base/lock.h"
#include "base/text.h"
#include "black_box/black_box.h"

#define SPARES_MAX 4
#define POOL_GROWTH_MAX 56

/*
 * Newest first. Changed under CT_LOCK_RINGS, and read by the drain under RCU. liburcu's "mb"
 * flavour is the one that neither interrupts other cores nor takes a signal. It takes its own locks
 * only under CT_LOCK_RINGS, so fork never finds them held.
 */
static CDS_LIST_HEAD(rings);
static struct urcu_reader *visitor; /* liburcu's entry for the thread that is registered, or NULL */
static bool reading;
static size_t pool_growth; /* slots added since init */

/*
 * The thread sanitizer cannot see the order that liburcu gives. So the list's pointers are read
 * unchecked, and the release in ct_registry_visit() pairs with the acquire in destroy() to show it
 * that a visit ends before the ring is freed.
 */
static unsigned visits;

/* NULL at the end. liburcu's loop macros would cast the list's head to a misaligned ring. */
__attribute__((no_sanitize("thread"))) static struct ct_ring *
ring_after(const struct cds_list_head *link)
{
    struct cds_list_head *next = rcu_dereference(link->next);

    return next == &rings ? NULL : cds_list_entry(next, struct ct_ring, link);
}

static bool caller_is_visitor(void)
{
    return visitor == &URCU_TLS(urcu_mb_reader);
}

void ct_registry_visit(void (*visit)(struct ct_ring *ring, void *context), void *context)
{
    if (!caller_is_visitor()) {
        ct_lock(CT_LOCK_RINGS);
        urcu_mb_register_thread();
        visitor = &URCU_TLS(urcu_mb_reader);
        ct_unlock(CT_LOCK_RINGS);
    }
    urcu_mb_read_lock();
    for (struct ct_ring *ring = ring_after(&rings); ring; ring = ring_after(&ring->link)) {
        enum ct_ring_state state = ct_ring_state(ring);

        if ((state == CT_RING_OWNED || state == CT_RING_RELEASED) && !ring->previous)
            visit(ring, context);
    }
    __atomic_fetch_add(&visits, 1, __ATOMIC_RELEASE);
    urcu_mb_read_unlock();
}

void ct_registry_stop_visiting(void)
{
    ct_lock(CT_LOCK_RINGS);
    if (caller_is_visitor())
        urcu_mb_unregister_thread();
    visitor = NULL;
    ct_unlock(CT_LOCK_RINGS);
}

static void destroy(struct ct_ring *ring)
{
    cds_list_del_rcu(&ring->link);
    urcu_mb_synchronize_rcu();
    (void)__atomic_load_n(&visits, __ATOMIC_ACQUIRE);
    ct_ring_destroy(ring);
}

static struct ct_ring *find(enum ct_ring_state state, size_t bytes)
{
    for (struct ct_ring *ring = ring_after(&rings); ring; ring = ring_after(&ring->link)) {
        if (ct_ring_state(ring) == state && ring->bytes == bytes)
            return ring;
    }
    return NULL;
}

static void clear_counter(struct ct_loss_counter *counter)
{
    /* Relaxed: the next owner gets the ring through the pool's slot or the lock. */
    __atomic_store_n(&counter->spans, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&counter->events, 0, __ATOMIC_RELAXED);
}

static void retire(struct ct_ring *ring);

/* Retires `ring->previous`, and a `ring->offer` that the thread never took. Unlinks `next`. */
static void unlink_from_chain(struct ct_ring *ring)
{
    if (ring->previous)
        retire(ring->previous);

    struct ct_ring *next = ct_ring_next(ring);

    if (ring->offer && ring->offer != next)
        retire(ring->offer);
    if (next)
        next->previous = NULL;
    /* Relaxed, as in clear_counter(). */
    __atomic_store_n(&ring->offer, NULL, __ATOMIC_RELAXED);
    __atomic_store_n(&ring->next, NULL, __ATOMIC_RELAXED);
}

static void retire(struct ct_ring *ring)
{
    struct ct_ring *oldest_spare = NULL;
    size_t spares = 0;

    unlink_from_chain(ring);
    ct_ring_consume(ring, ct_ring_head(ring));
    clear_counter(&ring->full);
    clear_counter(&ring->nested);
    ring->reader = NULL;
    ring->name[0] = '\0';
    __atomic_store_n(&ring->name_serial, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&ring->registered, false, __ATOMIC_RELAXED);
    __atomic_store_n(&ring->is_watched, false, __ATOMIC_RELAXED);

    /* In a black box, a ring that its checkpoint does not know must be an empty one. */
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    ring->generation++;
    if (ct_pool_offer(ring))
        return;
    for (struct ct_ring *other = ring_after(&rings); other; other = ring_after(&other->link)) {
        if (ct_ring_state(other) == CT_RING_SPARE) {
            oldest_spare = other;
            spares++;
        }
    }
    ct_ring_set_state(ring, CT_RING_SPARE);
    if (ct_pool_shape().bytes == 0)
        destroy(ring); /* the library has been shut down */
    else if (spares >= SPARES_MAX)
        destroy(oldest_spare);
}

void ct_registry_retire(struct ct_ring *ring)
{
    ct_lock(CT_LOCK_RINGS);
    retire(ring);
    ct_unlock(CT_LOCK_RINGS);
}

void ct_registry_release(struct ct_ring *ring)
{
    ct_lock(CT_LOCK_RINGS);
    if (reading)
        ct_ring_set_state(ring, CT_RING_RELEASED);
    else
        retire(ring);
    ct_unlock(CT_LOCK_RINGS);
}

bool ct_registry_retire_previous(struct ct_ring *ring)
{
    ct_lock(CT_LOCK_RINGS);
    bool is_done = !reading;
    if (is_done && ring->previous)
        retire(ring->previous);
    ct_unlock(CT_LOCK_RINGS);
    return is_done;
}

bool ct_registry_thread_is_gone(const struct ct_ring *ring)
{
    enum ct_ring_state state = ct_ring_state(ring);

    /* Relaxed: asking the kernel about a thread that has just registered does no harm. */
    if (state != CT_RING_OWNED || __atomic_load_n(&ring->registered, __ATOMIC_RELAXED))
        return state == CT_RING_RELEASED;
    return syscall(SYS_tgkill, getpid(), ring->tid, 0) != 0 && errno == ESRCH;
}

static struct ct_ring *find_abandoned(void)
{
    for (struct ct_ring *ring = ring_after(&rings); ring; ring = ring_after(&ring->link)) {
        if (ct_ring_next(ring) || ct_registry_thread_is_gone(ring))
            return ring;
    }
    return NULL;
}

/* Each search starts afresh, since retiring one ring may free another. */
static void retire_abandoned(void)
{
    for (struct ct_ring *ring; (ring = find_abandoned());)
        retire(ring);
}

void ct_registry_set_reading(bool now_reading)
{
    ct_lock(CT_LOCK_RINGS);
    reading = now_reading;
    retire_abandoned();
    ct_unlock(CT_LOCK_RINGS);
}

int32_t ct_own_tid(void)
{
    clockid_t clock = 0;

    /* The id of a thread's CPU clock holds its thread id, and takes no system call to get. */
    pthread_getcpuclockid(pthread_self(), &clock);
    return ~(clock >> 3);
}

struct ct_ring *ct_registry_take_spare(size_t bytes)
{
    ct_lock(CT_LOCK_RINGS);
    struct ct_ring *ring = find(CT_RING_SPARE, bytes);
    if (ring)
        ct_ring_set_state(ring, CT_RING_TAKEN);
    ct_unlock(CT_LOCK_RINGS);
    return ring;
}

static int add_new(struct ct_ring **ring, size_t bytes, bool needs_black_box,
                   struct ct_error *error)
{
    int code = ct_ring_create(ring, bytes, needs_black_box, error);

    if (code)
        return code;
    ct_ring_set_state(*ring, CT_RING_TAKEN);
    ct_lock(CT_LOCK_RINGS);
    cds_list_add_rcu(&(*ring)->link, &rings);
    ct_unlock(CT_LOCK_RINGS);
    return 0;
}

int ct_registry_take_new(struct ct_ring **ring, size_t bytes, struct ct_error *error)
{
    return add_new(ring, bytes, false, error);
}

int ct_registry_add_spare(size_t bytes, struct ct_error *error)
{
    struct ct_ring *ring;
    int code = add_new(&ring, bytes, true, error);

    if (code == 0)
        ct_ring_set_state(ring, CT_RING_SPARE);
    return code;
}

int ct_registry_move_into_black_box(struct ct_error *error)
{
    int code = 0;

    ct_lock(CT_LOCK_RINGS);
    for (struct ct_ring *ring = ring_after(&rings); ring && code == 0;
         ring = ring_after(&ring->link))
        code = ct_ring_move_into_black_box(ring, error);
    ct_unlock(CT_LOCK_RINGS);
    return code;
}

bool ct_registry_has_released(size_t bytes)
{
    ct_lock(CT_LOCK_RINGS);
    bool found = find(CT_RING_RELEASED, bytes) != NULL;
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

static void reshape_pool(struct ct_pool_shape shape)
{
    ct_lock(CT_LOCK_RINGS);
    ct_pool_reshape(shape);
    ct_unlock(CT_LOCK_RINGS);
}

/* Retiring a ring puts it into an empty slot. */
static int add_to_pool(bool needs_black_box, struct ct_error *error)
{
    struct ct_ring *ring = ct_registry_take_spare(ct_pool_shape().bytes);
    int code = ring ? 0 : add_new(&ring, ct_pool_shape().bytes, needs_black_box, error);

    if (code == 0)
        ct_registry_retire(ring);
    return code;
}

int ct_registry_fill_pool(struct ct_pool_shape shape, bool needs_black_box, struct ct_error *error)
{
    int code = 0;

    pool_growth = 0;
    reshape_pool(shape);
    for (size_t i = 0; i < shape.count && code == 0; i++)
        code = add_to_pool(needs_black_box, error);
    return code;
}

/* Here and in the next, a failure costs only events, whose loss is reported anyway. */
void ct_registry_grow_pool(void)
{
    struct ct_pool_shape shape = ct_pool_shape();

    if (shape.count == 0 || shape.count++ == CT_POOL_MAX || pool_growth++ >= POOL_GROWTH_MAX)
        return;
    reshape_pool(shape);
    add_to_pool(false, CT_IGNORE_ERROR);
}

void ct_registry_top_up_pool(void)
{
    if (ct_pool_free_rings() < ct_pool_shape().count)
        add_to_pool(false, CT_IGNORE_ERROR);
}

void ct_registry_trim(void)
{
    ct_lock(CT_LOCK_RINGS);
    for (struct ct_ring *ring; (ring = ct_pool_claim());)
        destroy(ring);
    ct_pool_reshape((struct ct_pool_shape){0});
    retire_abandoned();
    for (struct ct_ring *ring = ring_after(&rings), *next; ring; ring = next) {
        next = ring_after(&ring->link);
        if (ct_ring_state(ring) == CT_RING_SPARE)
            destroy(ring);
    }
    ct_unlock(CT_LOCK_RINGS);
}

void ct_registry_forget(void)
{
    /*
     * The drain thread does not exist here, but liburcu would still wait for it. This flavour has
     * no fork handler, so its entry is unlinked before a new thread can reuse that memory.
     */
    if (visitor && !caller_is_visitor())
        cds_list_del(&visitor->node);
    ct_registry_stop_visiting();

    /* The child has no mapping of a ring that is in a black box, and so cannot follow the list. */
    if (ct_black_box_was_opened())
        CDS_INIT_LIST_HEAD(&rings);
    ct_black_box_forget();
    for (struct ct_ring *ring; (ring = ring_after(&rings));) {
        cds_list_del(&ring->link);
        ct_ring_destroy(ring);
    }
    ct_pool_forget();
    reading = false;
}
