#include "runtime/last_thread.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/filesystem.h"
#include "base/thread.h"
#include "base/time.h"
#include "collect/drain_thread.h"
#include "runtime/thread_exit.h"

#define POLL_PERIOD (100 * CT_MS)
#define THREADS_FIELD 20 /* of /proc/self/stat */

static bool main_has_ended; /* atomic and relaxed: ct_drain_thread_wake() orders it */
static uint64_t next_poll;

static void on_main_thread_exit(void)
{
    __atomic_store_n(&main_has_ended, true, __ATOMIC_RELAXED);
    ct_drain_thread_wake();
}

void ct_last_thread_watch(void)
{
    if (gettid() != getpid())
        return;
    main_has_ended = false;
    next_poll = 0;
    ct_at_thread_exit(on_main_thread_exit);
}

/* The main thread stays as a zombie, and is counted. */
static bool only_library_threads_are_left(void)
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
static void *exit_process(void *unused)
{
    (void)unused;
    exit(0);
}

void ct_last_thread_check(void)
{
    pthread_t thread;

    if (!__atomic_load_n(&main_has_ended, __ATOMIC_RELAXED))
        return;
    if (ct_now() >= next_poll) {
        bool exiting = only_library_threads_are_left() &&
                       pthread_create(&thread, NULL, exit_process, NULL) == 0;

        next_poll = exiting ? CT_NEVER : ct_now() + POLL_PERIOD;
    }
    ct_drain_thread_wake_by(next_poll);
}
