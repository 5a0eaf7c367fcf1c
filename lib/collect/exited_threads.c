#include "collect/exited_threads.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/filesystem.h"
#include "base/lock.h"

#define RANK_IDLE (-100)
#define RANK_REAL_TIME 100
#define RANK_DEADLINE 200

struct exited_thread {
    int32_t tid;
    int rank;
    char name[CT_TASK_NAME_MAX];
};

/* Both under CT_LOCK_EXITED_THREADS. */
static struct exited_thread latest[64];
static size_t exited_count;

static bool read_rank(int32_t tid, int *rank)
{
    struct sched_param parameters = {0};

    errno = 0;

    /* Not sched_getscheduler() and sched_getparam(), which always fail in musl. */
    const int policy = (int)syscall(SYS_sched_getscheduler, tid) & ~SCHED_RESET_ON_FORK;
    const int nice = getpriority(PRIO_PROCESS, (id_t)tid);

    syscall(SYS_sched_getparam, tid, &parameters);
    if (parameters.sched_priority)
        *rank = RANK_REAL_TIME + parameters.sched_priority;
    else
        *rank = policy == SCHED_DEADLINE ? RANK_DEADLINE : policy == SCHED_IDLE ? RANK_IDLE : -nice;
    return errno == 0;
}

void ct_exited_threads_add_self(void)
{
    struct exited_thread self = {.tid = gettid()};

    read_rank(self.tid, &self.rank);
    prctl(PR_GET_NAME, self.name);
    ct_lock(CT_LOCK_EXITED_THREADS);
    latest[exited_count++ % CT_COUNT(latest)] = self;
    ct_unlock(CT_LOCK_EXITED_THREADS);
}

/* Its `tid` is 0 if there is none. */
static struct exited_thread find_exited(int32_t tid)
{
    struct exited_thread found = {0};

    ct_lock(CT_LOCK_EXITED_THREADS);
    for (size_t i = 0; i < CT_COUNT(latest); i++)
        if (latest[i].tid == tid)
            found = latest[i];
    ct_unlock(CT_LOCK_EXITED_THREADS);
    return found;
}

bool ct_own_thread_name(int32_t tid, char name[CT_TASK_NAME_MAX])
{
    char path[64];

    snprintf(path, sizeof path, "/proc/self/task/%d/comm", tid);
    if (!*ct_read_text(path, name, CT_TASK_NAME_MAX))
        memcpy(name, find_exited(tid).name, CT_TASK_NAME_MAX);
    return *name != '\0';
}

bool ct_own_thread_rank(int32_t tid, int *rank)
{
    if (read_rank(tid, rank))
        return true;

    const struct exited_thread exited = find_exited(tid);

    *rank = exited.rank;
    return exited.tid != 0;
}
