#include "watch/threads.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "watch/wrapper.h"

#define STARTING_MAX 64
#define MAIN_STACK_MAX (64 * CT_MIB) /* the kernel maps nothing else this close to it */

/* Atomic and relaxed: a thread that sees a change late looks at its policy at its next call. */
static unsigned policy_changes = 1;
static CT_THREAD_LOCAL unsigned policy_changes_seen;

/* Once in each process, which a child of fork() has to do again. */
static void start_core(void)
{
    static pid_t started_in; /* atomic and relaxed: the core orders its own init */

    if (!ct_library.finds_loops || ct_watched())
        return;

    const pid_t pid = getpid();

    if (__atomic_exchange_n(&started_in, pid, __ATOMIC_RELAXED) != pid)
        ct_library.hooks->start(false);
}

bool ct_adopt_thread(void)
{
    const int saved_errno = errno;

    if (CT_LIKELY(ct_self.is_watched && ct_watched()))
        return true;
    start_core();
    if (ct_watched() && ct_library.hooks->adopt_thread())
        ct_self.is_watched = true;
    errno = saved_errno;
    return ct_self.is_watched && ct_watched();
}

void ct_adopt_if_real_time(void)
{
    const unsigned changes = __atomic_load_n(&policy_changes, __ATOMIC_RELAXED);

    if (changes == policy_changes_seen || !ct_watched())
        return;
    policy_changes_seen = changes;

    /* Not sched_getscheduler(), which always fails in musl. */
    const int policy = (int)syscall(SYS_sched_getscheduler, 0) & ~SCHED_RESET_ON_FORK;

    if (policy == SCHED_FIFO || policy == SCHED_RR || policy == SCHED_DEADLINE)
        ct_adopt_thread();
}

void ct_note_policy_change(void)
{
    __atomic_fetch_add(&policy_changes, 1, __ATOMIC_RELAXED);
    if (ct_library.finds_loops && !ct_self.is_watched)
        ct_adopt_if_real_time();
}

CT_WRAPPER(int, sched_setscheduler, pid_t tid, int policy, const struct sched_param *parameters)
{
    const int result = CT_NEXT(sched_setscheduler)(tid, policy, parameters);

    ct_note_policy_change();
    return result;
}

CT_WRAPPER(int, pthread_setschedparam, pthread_t thread, int policy,
           const struct sched_param *parameters)
{
    const int result = CT_NEXT(pthread_setschedparam)(thread, policy, parameters);

    ct_note_policy_change();
    return result;
}

/* What a new thread is to run. Not on the heap: freeing it would give the thread a malloc arena. */
struct start {
    void *(*run)(void *);
    void *argument;
    size_t stack_size;
};

static struct start_slot {
    bool is_taken; /* its release in give_back() pairs with the acquire in take_slot() */
    struct start start;
} slots[STARTING_MAX];

static struct start_slot *take_slot(void)
{
    for (struct start_slot *slot = slots; slot < slots + STARTING_MAX; slot++)
        if (!__atomic_exchange_n(&slot->is_taken, true, __ATOMIC_ACQUIRE))
            return slot;
    return NULL;
}

static struct start give_back(struct start_slot *slot)
{
    const struct start start = slot->start;

    __atomic_store_n(&slot->is_taken, false, __ATOMIC_RELEASE);
    return start;
}

static void on_thread_exit(const struct start *start)
{
    (void)start;
    ct_self.is_watched = false;
    policy_changes_seen = __atomic_load_n(&policy_changes, __ATOMIC_RELAXED);
    if (ct_watched())
        ct_library.hooks->thread_exits();
}

static void *run_thread(void *slot)
{
    __attribute__((cleanup(on_thread_exit))) const struct start start = give_back(slot);

    /* libc puts a thread's descriptor at the top of the memory of its stack. */
    ct_self.stack_start = (uintptr_t)pthread_self() - start.stack_size;
    ct_self.stack_end = (uintptr_t)__builtin_frame_address(0);
    if (ct_library.finds_loops)
        ct_adopt_if_real_time();
    return start.run(start.argument);
}

static size_t stack_size_of(const pthread_attr_t *attributes)
{
    pthread_attr_t defaults;
    size_t size = 0;

    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(attributes ? attributes : &defaults, &size);
    pthread_attr_destroy(&defaults);
    return size;
}

/* With no slot free, the thread starts unseen. Its stacks are then only shorter. */
CT_WRAPPER(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes,
           void *(*run)(void *), void *argument)
{
    start_core();

    struct start_slot *slot = take_slot();

    if (!slot)
        return CT_NEXT(pthread_create)(thread, attributes, run, argument);
    slot->start = (struct start){run, argument, stack_size_of(attributes)};

    const int result = CT_NEXT(pthread_create)(thread, attributes, run_thread, slot);

    if (result)
        give_back(slot);
    return result;
}

typedef int main_function(int count, char **arguments, char **environment);

static main_function *programs_main;

/* This comes after every constructor, and so after a static copy of the core has put its hooks. */
static int run_main(int count, char **arguments, char **environment)
{
    if (ct_library.finds_loops) {
        ct_library.hooks->start(true);
        ct_adopt_if_real_time();
    }
    return programs_main(count, arguments, environment);
}

CT_WRAPPER(int, __libc_start_main, main_function *main, int count, char **arguments, void *init,
           void *finish, void *loaders_finish, void *stack_end)
{
    struct rlimit limit = {0};

    getrlimit(RLIMIT_STACK, &limit);
    ct_self.stack_end = (uintptr_t)arguments; /* musl passes no `stack_end` */
    ct_self.stack_start = ct_self.stack_end - (size_t)CT_MIN(limit.rlim_cur, MAIN_STACK_MAX);
    programs_main = main;
    return CT_NEXT(__libc_start_main)(run_main, count, arguments, init, finish, loaders_finish,
                                      stack_end);
}
