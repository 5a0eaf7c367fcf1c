#include "watch/lock_waits.h"

#define WAITS_MAX 16

/* Whoever changes the state to CLAIMED or WRITING owns the fields of the wait. */
enum state {
    FREE,
    CLAIMED, /* by the waiter, as it begins or ends */
    WAITING,
    WRITING,   /* by a holder */
    ABANDONED, /* the wait ended during that, so the holder frees it */
};

struct ct_lock_wait {
    unsigned state; /* each change to it is a release, which pairs with the acquire of the next */
    bool is_shared, has_release;
    uint64_t held_since, longest_hold;
    struct ct_lock_release release;
};

unsigned ct_lock_wait_count;
static struct ct_lock_wait waits[WAITS_MAX];

/* Atomic and relaxed: these only spare a look at a wait, and are read again once it is owned. */
static const void *locks[WAITS_MAX];
static uint64_t latest_wait_began;

/* The calling thread's longest blocking call since then. */
static CT_THREAD_LOCAL struct {
    const struct cactus_trace_site_ *site;
    uint64_t began, ended;
} longest_call;

static bool change_state(struct ct_lock_wait *wait, unsigned from, unsigned to)
{
    return __atomic_compare_exchange_n(&wait->state, &from, to, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_RELAXED);
}

struct ct_lock_wait *ct_lock_wait_begin(const void *lock, bool is_shared)
{
    for (struct ct_lock_wait *wait = waits; wait < waits + WAITS_MAX; wait++) {
        if (!change_state(wait, FREE, CLAIMED))
            continue;
        wait->is_shared = is_shared;
        wait->has_release = false;
        wait->longest_hold = 0;
        wait->held_since = ct_now();
        __atomic_store_n(&latest_wait_began, wait->held_since, __ATOMIC_RELAXED);
        __atomic_store_n(&locks[wait - waits], lock, __ATOMIC_RELAXED);
        __atomic_store_n(&wait->state, WAITING, __ATOMIC_RELEASE);
        __atomic_fetch_add(&ct_lock_wait_count, 1, __ATOMIC_RELAXED);
        return wait;
    }
    return NULL;
}

bool ct_lock_wait_end(struct ct_lock_wait *wait, struct ct_lock_release *release)
{
    __atomic_fetch_sub(&ct_lock_wait_count, 1, __ATOMIC_RELAXED);
    __atomic_store_n(&locks[wait - waits], NULL, __ATOMIC_RELAXED);

    /* From WAITING this claims it too, since no holder takes a wait that is not in that state. */
    if (__atomic_exchange_n(&wait->state, ABANDONED, __ATOMIC_ACQ_REL) == WRITING)
        return false;

    const bool has_release = wait->has_release;

    if (has_release)
        *release = wait->release;
    __atomic_store_n(&wait->state, FREE, __ATOMIC_RELEASE);
    return has_release;
}

/* Of several holders in turn, the longest is kept. Of several at once, the last held it longest. */
static void describe_hold(struct ct_lock_wait *wait, struct ct_caller *caller)
{
    const uint64_t now = ct_now(), since = wait->held_since;
    const uint64_t call_began = CT_MAX(longest_call.began, since);
    const bool was_in_call = longest_call.ended > call_began + (now - since) / 2;

    if (now - since >= wait->longest_hold) {
        wait->longest_hold = now - since;
        wait->has_release = true;
        wait->release.call = was_in_call ? longest_call.site : NULL;
        ct_library.hooks->describe_release(&wait->release, ct_with_stack_end(caller));
    }
    if (!wait->is_shared)
        wait->held_since = now;
}

void ct_lock_waits_note_release(const void *lock, struct ct_caller *caller)
{
    for (size_t i = 0; i < WAITS_MAX; i++) {
        if (__atomic_load_n(&locks[i], __ATOMIC_RELAXED) != lock ||
            !change_state(&waits[i], WAITING, WRITING))
            continue;
        if (__atomic_load_n(&locks[i], __ATOMIC_RELAXED) == lock)
            describe_hold(&waits[i], caller);
        if (!change_state(&waits[i], WRITING, WAITING))
            __atomic_store_n(&waits[i].state, FREE, __ATOMIC_RELEASE);
    }
}

void ct_lock_waits_note_call(const struct cactus_trace_site_ *site, uint64_t began)
{
    const uint64_t since = __atomic_load_n(&latest_wait_began, __ATOMIC_RELAXED), now = ct_now();
    const uint64_t before = CT_MAX(longest_call.ended, since) - CT_MAX(longest_call.began, since);

    if (now < CT_MAX(began, since) + before)
        return;
    longest_call.site = site;
    longest_call.began = began;
    longest_call.ended = now;
}
