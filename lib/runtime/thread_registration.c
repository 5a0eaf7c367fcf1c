#include "runtime/thread_registration.h"

#include <pthread.h>

#include "collect/drain_thread.h"
#include "record/memlock_limit.h"
#include "record/producer.h"
#include "record/registry.h"
#include "record/slow_path.h"
#include "runtime/thread_exit.h"

#define STACK_TO_TOUCH 4096

struct ring_change {
    struct ct_ring *from;
    struct ct_ring *to;
};

static void release_ring(void)
{
    struct ct_ring *ring = ct_producer_ring();

    if (ring) {
        ct_producer_set_ring(NULL);
        ct_registry_release(ring);
    }
}

/* Reusing an exited thread's ring is far cheaper than making one, and keeps memory flat. */
static int obtain_ring(struct ct_ring **ring, size_t bytes, struct ct_error *error)
{
    if (!(*ring = ct_registry_take_spare(bytes)) && ct_registry_has_released(bytes)) {
        ct_drain_thread_catch_up();
        *ring = ct_registry_take_spare(bytes);
    }
    return *ring ? 0 : ct_registry_take_new(ring, bytes, error);
}

/* On the drain thread, which would otherwise take the new ring for a new thread's. */
static void replace_ring(struct ct_drain *drain, void *argument)
{
    const struct ring_change *change = argument;

    if (drain) {
        ct_drain_catch_up(drain);
        ct_drain_replace_ring(drain, change->from, change->to);
    }
    ct_ring_set_state(change->to, CT_RING_OWNED);
    ct_registry_retire(change->from);
}

/* Faults in the stack that the record path's slow cases use. */
static CT_NOINLINE void touch_stack(void)
{
    volatile char stack[STACK_TO_TOUCH];

    for (size_t i = 0; i < sizeof stack; i += 512)
        stack[i] = 0;
}

int ct_thread_register(const char *name, size_t bytes, struct ct_error *error)
{
    static pthread_once_t prefault_once = PTHREAD_ONCE_INIT;
    struct ct_ring *ring = ct_producer_ring();

    pthread_once(&prefault_once, ct_record_prefault);
    if ((errno = ct_at_thread_exit(release_ring)) != 0)
        return CT_FAIL_ERRNO(error, "cannot register the thread");
    touch_stack();
    if (ring && ring->bytes == bytes) {
        ct_registry_set_name(ring, name);
        return 0;
    }

    int code = obtain_ring(&ring, bytes, error);

    if (code) {
        ct_explain_locked_memory(bytes, error);
        return code;
    }
    ct_registry_set_name(ring, name);

    /* Not the ring seen above: a signal handler may have claimed one from the pool since. */
    struct ring_change change = {.from = ct_producer_set_ring(ring), .to = ring};

    if (change.from)
        ct_drain_thread_run(replace_ring, &change);
    else
        ct_ring_set_state(ring, CT_RING_OWNED);
    return 0;
}
