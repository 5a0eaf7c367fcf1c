#include "runtime/last_thread.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/time.h"
#include "collect/drain_thread.h"

#define LOOK_PERIOD (100 * CT_MS)
#define THREADS_FIELD 20 /* of /proc/self/stat */

static pthread_key_t key;
static bool has_key;
static bool main_has_ended; /* relaxed: the drain's bell orders it */
static uint64_t next_look;

static void on_main_thread_exit(void *unused)
{
    (void)unused;
    __atomic_store_n(&main_has_ended, true, __ATOMIC_RELAXED);
    ct_drain_thread_wake();
}

void ct_last_thread_watch(void)
{
    if (gettid() != getpid())
        return;
    __atomic_store_n(&main_has_ended, false, __ATOMIC_RELAXED);
    next_look = 0;
    has_key = has_key || pthread_key_create(&key, on_main_thread_exit) == 0;
    if (has_key)
        pthread_setspecific(key, &key);
}

/* A module that holds the static library may be unloaded while the main thread lives on. */
__attribute__((destructor(101))) static void delete_key(void)
{
    if (has_key)
        pthread_key_delete(key);
}

/* The main thread stays as a zombie, and is counted. */
static bool only_ours_are_left(void)
{
    char text[1024];
    unsigned ours = ct_thread_count();
    const char *at = strrchr(ct_read_text("/proc/self/stat", text, sizeof text), ')');

    if (!at || strncmp(at, ") Z", 3) != 0)
        return false;
    for (int field = 3; at && field <= THREADS_FIELD; field++)
        at = strchr(at + 1, ' ');
    return at && strtoul(at, NULL, 10) == ours + 1 && ours == ct_thread_count();
}

/* On a thread of its own, since exit runs the program's handlers and then waits for the drain. */
static void *leave(void *unused)
{
    (void)unused;
    exit(0);
}

void ct_last_thread_check(void)
{
    pthread_t thread;

    if (!__atomic_load_n(&main_has_ended, __ATOMIC_RELAXED))
        return;
    if (ct_now() >= next_look) {
        bool leaving = only_ours_are_left() && pthread_create(&thread, NULL, leave, NULL) == 0;

        next_look = leaving ? CT_NEVER : ct_now() + LOOK_PERIOD;
    }
    ct_drain_thread_wake_by(next_look);
}
