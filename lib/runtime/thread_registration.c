#include "runtime/thread_registration.h"

#include <pthread.h>

#include "collect/drain_thread.h"
#include "record/memlock_limit.h"
#include "record/producer.h"
#include "record/registry.h"
#include "record/slow_path.h"
#include "runtime/thread_exit.h"

#define STACK_TO_TOUCH 4096

static void release_ring(void)
{
    struct ct_ring *ring = ct_producer_give_up_ring();

    if (!ring)
        return;

    /* The next burst of short-lived threads may come long before the drain's next pass. */
    bool is_needed = !ring->registered && ct_pool_is_low();

    ct_registry_release(ring);
    if (is_needed)
        ct_drain_thread_hurry();
}

static void release_ring_at_exit(void)
{
    ct_at_thread_exit(release_ring);
}

void ct_pooled_threads_watch(void)
{
    /* Pairs with the acquire in claim_first_ring(), which then finds the key created. */
    if (ct_thread_exit_prepare())
        __atomic_store_n(&ct_producers.on_first_claim, release_ring_at_exit, __ATOMIC_RELEASE);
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

/* Faults in the stack that the record path's slow cases use. */
static CT_NOINLINE void touch_stack(void)
{
    volatile char stack[STACK_TO_TOUCH];

    for (size_t i = 0; i < sizeof stack; i += 512)
        stack[i] = 0;
}

int ct_thread_register(const char *name, size_t bytes, bool is_elastic, struct ct_error *error)
{
    static pthread_once_t prefault_once = PTHREAD_ONCE_INIT;
    struct ct_ring *ring = ct_producer_ring();

    pthread_once(&prefault_once, ct_record_prefault);
    if ((errno = ct_at_thread_exit(release_ring)) != 0)
        return CT_FAIL_ERRNO(error, "cannot register the thread");
    touch_stack();
    if (ring && ring->is_elastic == is_elastic &&
        (ring->bytes == bytes || (is_elastic && ring->bytes > bytes))) {
        ct_registry_set_name(ring, name);
        return 0;
    }

    int code = obtain_ring(&ring, bytes, error);

    if (code) {
        ct_explain_locked_memory(bytes, error);
        return code;
    }
    ring->is_elastic = is_elastic;

    /* Named before, for a drain that finds it at once; and after, since it takes any old name. */
    ct_registry_set_name(ring, name);
    if (ct_producer_move_on(ring)) {
        ct_registry_set_name(ct_producer_ring(), name);
        if (!ct_registry_retire_previous(ct_producer_ring()))
            ct_drain_thread_catch_up();
    }
    return 0;
}
