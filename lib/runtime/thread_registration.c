#include "runtime/thread_registration.h"

#include "collect/drain_thread.h"
#include "record/memlock_limit.h"
#include "record/producer.h"
#include "record/registry.h"
#include "record/slow_path.h"

#define STACK_TO_TOUCH 4096

/* The host's own destructors may still record, so ours asks to be called again, up to this round.
 */
#define LAST_ROUND 3

struct move {
    struct ct_ring *from;
    struct ct_ring *to;
};

static pthread_key_t exit_key;
static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static int key_error = -1;
static const char rounds[LAST_ROUND];

static void on_thread_exit(void *round)
{
    struct ct_ring *ring = ct_producer_ring();

    if ((const char *)round < &rounds[LAST_ROUND - 1]) {
        pthread_setspecific(exit_key, (const char *)round + 1);
    } else if (ring) {
        ct_producer_set_ring(NULL);
        ct_registry_leave(ring);
    }
}

static void create_key(void)
{
    /* Pairs with the acquire in delete_key(), which any thread may reach. */
    __atomic_store_n(&key_error, pthread_key_create(&exit_key, on_thread_exit), __ATOMIC_RELEASE);
}

/* A module that holds the static library may be unloaded while threads live on. */
__attribute__((destructor(101))) static void delete_key(void)
{
    if (__atomic_load_n(&key_error, __ATOMIC_ACQUIRE) == 0)
        pthread_key_delete(exit_key);
}

/* A ring that a thread has just left is far cheaper than a new one, and keeps memory flat. */
static int obtain(struct ct_ring **ring, size_t bytes, struct ct_error *error)
{
    if (!(*ring = ct_registry_take_spare(bytes)) && ct_registry_has_left(bytes)) {
        ct_drain_thread_catch_up();
        *ring = ct_registry_take_spare(bytes);
    }
    return *ring ? 0 : ct_registry_take_new(ring, bytes, error);
}

/* The drain goes on with the same track and open spans, so it must not find the new ring itself. */
static void hand_over(struct ct_drain *drain, void *argument)
{
    const struct move *move = argument;

    if (drain) {
        ct_drain_catch_up(drain);
        ct_drain_replace_ring(drain, move->from, move->to);
    }
    ct_ring_set_state(move->to, CT_RING_OWNED);
    ct_registry_retire(move->from);
}

/* The slow cases go deeper into the stack than the caller may have been yet. */
static CT_NOINLINE void touch_stack(void)
{
    volatile char stack[STACK_TO_TOUCH];

    for (size_t i = 0; i < sizeof stack; i += 512)
        stack[i] = 0;
}

int ct_thread_register(const char *name, size_t bytes, struct ct_error *error)
{
    static pthread_once_t warm_once = PTHREAD_ONCE_INIT;
    struct ct_ring *ring = ct_producer_ring();

    pthread_once(&key_once, create_key);
    pthread_once(&warm_once, ct_record_prefault);
    if ((errno = key_error ? key_error : pthread_setspecific(exit_key, rounds)) != 0)
        return CT_FAIL_ERRNO(error, "cannot register the thread");
    touch_stack();
    if (ring && ring->bytes == bytes) {
        ct_registry_set_name(ring, name);
        return 0;
    }

    int code = obtain(&ring, bytes, error);

    if (code) {
        ct_explain_locked_memory(bytes, error);
        return code;
    }
    ct_registry_set_name(ring, name);

    /* Looked up only now: a signal handler may have claimed one from the pool meanwhile. */
    struct move move = {.from = ct_producer_set_ring(ring), .to = ring};

    if (move.from)
        ct_drain_thread_run(hand_over, &move);
    else
        ct_ring_set_state(ring, CT_RING_OWNED);
    return 0;
}
