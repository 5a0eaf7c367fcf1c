/* Stops the drain thread, so that rings fill up, by interposing the ppoll() that it sleeps in. */
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "proof/cost_probe/cost_probe.h"
#include "support/libc_ppoll.h"

static bool should_freeze, is_frozen; /* atomic and relaxed: neither publishes other data */

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout, const sigset_t *mask)
{
    char name[16] = "";

    prctl(PR_GET_NAME, name);
    while (strcmp(name, "cactus-drain") == 0 && __atomic_load_n(&should_freeze, __ATOMIC_RELAXED)) {
        __atomic_store_n(&is_frozen, true, __ATOMIC_RELAXED);
        usleep(1000);
    }
    return ct_libc_ppoll(fds, count, timeout, mask);
}

void freeze_drain(void)
{
    __atomic_store_n(&is_frozen, false, __ATOMIC_RELAXED);
    __atomic_store_n(&should_freeze, true, __ATOMIC_RELAXED);
    while (!__atomic_load_n(&is_frozen, __ATOMIC_RELAXED))
        usleep(1000);
}

void thaw_drain(void)
{
    __atomic_store_n(&should_freeze, false, __ATOMIC_RELAXED);
}
