/* Faults in which the loop waits for a lock. */
#include <unistd.h>

#include "gallery.h"

static pthread_mutex_t state_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t map_lock = PTHREAD_RWLOCK_INITIALIZER;
static struct helper *holder, *planner;
static long state;
static volatile long flushes; /* work after the unlock, which would otherwise be a tail call */

static void publish_state(void)
{
    pthread_mutex_lock(&state_lock);
    state++;
    pthread_mutex_unlock(&state_lock);
}

static void let_holder_lock(void)
{
    helper_ask(holder);
    await_helper();
}

/* The sleep stands for a slow disk. */
static void flush_log(void)
{
    pthread_mutex_lock(&state_lock);
    helper_reached();
    helper_sleep_until(fault_release + 40 * MS);
    pthread_mutex_unlock(&state_lock);
    flushes++;
}

static void start_logger(void)
{
    holder = helper_start("logger", 0, flush_log);
}

static void compress_log(void)
{
    pthread_mutex_lock(&state_lock);
    helper_reached();
    helper_sleep_until(fault_release);
    COMPUTE(200 * US);
    helper_ask(planner);
    COMPUTE(5 * MS);
    pthread_mutex_unlock(&state_lock);
    flushes++;
}

static void plan_route(void)
{
    COMPUTE(20 * MS);
}

static void start_logger_and_planner(void)
{
    share_one_cpu();
    holder = helper_start("logger", 0, compress_log);
    planner = helper_start("planner", 1, plan_route);
}

static void draw_map(void)
{
    pthread_rwlock_rdlock(&map_lock);
    helper_reached();
    helper_sleep_until(fault_release + 8 * MS);
    pthread_rwlock_unlock(&map_lock);
    flushes++;
}

static void start_viewer(void)
{
    holder = helper_start("viewer", 0, draw_map);
}

static void update_map(void)
{
    pthread_rwlock_wrlock(&map_lock);
    pthread_rwlock_unlock(&map_lock);
    state++;
}

static void publish_and_retry(void)
{
    publish_state();
    usleep(20000);
    state++;
}

const struct fault lock_faults[] = {
    {"mutex", "a logging thread holds a mutex for 40 ms", start_logger, .strike = publish_state,
     .before_sleep = let_holder_lock},
    {"inversion", "a third thread preempts the holder of a mutex", start_logger_and_planner,
     .strike = publish_state, .before_sleep = let_holder_lock},
    {"rwlock", "a reader keeps the loop from writing", start_viewer, .strike = update_map,
     .before_sleep = let_holder_lock},
    {"two-causes", "a mutex and then a sleep, in one tick", start_logger,
     .strike = publish_and_retry, .before_sleep = let_holder_lock},
    {"healthy-lock", "none: a mutex that nobody else wants", .every_tick = publish_state,
     .budget = 1000 * MS},
    {0},
};
