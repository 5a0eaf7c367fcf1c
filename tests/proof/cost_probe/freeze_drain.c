/* The drain sleeps in ppoll(), and this one does not return while it is frozen. */
#include <dlfcn.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "proof/cost_probe/cost_probe.h"

static bool wanted, frozen; /* relaxed: nothing hangs on them */

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout, const sigset_t *mask)
{
    int (*real)(struct pollfd *, nfds_t, const struct timespec *, const sigset_t *);
    char name[16] = "";

    prctl(PR_GET_NAME, name);
    while (strcmp(name, "cactus-drain") == 0 && __atomic_load_n(&wanted, __ATOMIC_RELAXED)) {
        __atomic_store_n(&frozen, true, __ATOMIC_RELAXED);
        usleep(1000);
    }
    *(void **)&real = dlsym(RTLD_NEXT, "ppoll");
    return real(fds, count, timeout, mask);
}

void freeze_drain(void)
{
    __atomic_store_n(&frozen, false, __ATOMIC_RELAXED);
    __atomic_store_n(&wanted, true, __ATOMIC_RELAXED);
    while (!__atomic_load_n(&frozen, __ATOMIC_RELAXED))
        usleep(1000);
}

void thaw_drain(void)
{
    __atomic_store_n(&wanted, false, __ATOMIC_RELAXED);
}
