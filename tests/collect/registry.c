/* What may happen while the drain is in the middle of the list of rings. */
#include "record/registry.h"

#include <cactus_trace/cactus_trace.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/test.h"

static pthread_t visitor;
static atomic_bool is_inside, may_go_on;

static void stall(struct ct_ring *ring, void *unused)
{
    (void)ring;
    (void)unused;
    is_inside = true;
    while (!may_go_on)
        sched_yield();
}

static void *visit(void *unused)
{
    ct_registry_visit(stall, NULL);
    ct_registry_stop_visiting();
    return unused;
}

static void begin_visit(void)
{
    cr_assert_eq(cactus_trace_thread_register("test", CT_RING_MIN), 0);
    cr_assert_eq(pthread_create(&visitor, NULL, visit, NULL), 0);
    ct_wait_until(is_inside);
}

static void end_visit(void)
{
    may_go_on = true;
    cr_assert_eq(pthread_join(visitor, NULL), 0);
}

static void count_ring(struct ct_ring *ring, void *count)
{
    (void)ring;
    ++*(int *)count;
}

Test(registry, a_visit_does_not_hold_up_a_new_ring)
{
    struct ct_error error;
    struct ct_ring *ring;
    int count = 0;

    begin_visit();
    cr_assert_eq(ct_registry_take_new(&ring, ct_ring_size(0), &error), 0);
    ct_ring_set_state(ring, CT_RING_OWNED);
    end_visit();
    ct_registry_visit(count_ring, &count);
    ct_registry_stop_visiting();
    cr_assert_eq(count, 2);
}

Test(registry, the_child_of_a_fork_does_not_wait_for_the_parents_visit)
{
    int status;

    begin_visit();

    pid_t child = fork();

    if (child == 0) {
        struct ct_error error;
        int code =
            ct_registry_fill_pool((struct ct_pool_shape){1, ct_ring_size(0), false}, false, &error);

        alarm(20);
        ct_registry_trim(); /* frees that ring, after a grace period */
        _exit(code != 0);
    }
    cr_assert_eq(waitpid(child, &status, 0), child);
    end_visit();
    cr_assert_eq(status, 0);
}
