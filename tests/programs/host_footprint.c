/* Checks the library's threads, descriptors, signal masks, wake-ups and mappings from inside. */
#include <cactus_trace/cactus_trace.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "programs/host.h"

static int tids[LIST_MAX];

static bool other_threads_sleep(void)
{
    for (int i = list("/proc/self/task", tids); i-- > 0;)
        if (tids[i] != gettid() && *status_text(tids[i], "State:") != 'S')
            return false;
    return true;
}

static int library_threads(void)
{
    REQUIRE(cactus_trace_flush() == 0);
    AWAIT(other_threads_sleep()); /* so each has run, and named itself */

    int count = threads_named("cactus-", tids);

    REQUIRE(count >= 2);
    return count;
}

static uint64_t signal_set(pid_t tid, const char *key)
{
    /* Less the two that glibc keeps for itself. */
    return strtoull(status_text(tid, key), NULL, 16) & ~(UINT64_C(3) << 31);
}

static void footprint(const char *unused)
{
    int fds[LIST_MAX];
    struct sigaction toggle;

    (void)unused;
    CACTUS_TRACE_INSTANT("before init");
    REQUIRE(cactus_trace_thread_register("main", 0) == 0 && cactus_trace_flush() == 0);
    REQUIRE(descriptor_count() == 3 && list("/proc/self/task", tids) == 1);
    REQUIRE(CT_ANY_SANITIZER || signal_set(getpid(), "SigCgt:") == 0);

    uint64_t caught = signal_set(getpid(), "SigCgt:");

    REQUIRE(cactus_trace_init(NULL) == 0 && library_threads());
    REQUIRE(signal_set(getpid(), "SigCgt:") == (caught | 1 << (SIGUSR1 - 1)));
    REQUIRE(descriptor_count() > 3);
    for (int i = list("/proc/self/fd", fds); i-- > 0;)
        REQUIRE(fds[i] < 3 || fcntl(fds[i], F_GETFD) != 0);
    cactus_trace_shutdown();
    REQUIRE(sigaction(SIGUSR1, NULL, &toggle) == 0 && toggle.sa_handler == SIG_DFL);
    REQUIRE(descriptor_count() == 3);
    AWAIT(threads_named("cactus-", tids) == 0);
}

static void masks(const char *unused)
{
    const uint64_t of_libc = (UINT64_C(1) << (SIGRTMIN - 1)) - (UINT64_C(1) << 31); /* from 32 */
    const uint64_t unblockable = 1 << (SIGKILL - 1) | 1 << (SIGSTOP - 1) | of_libc;
    uint64_t own = signal_set(getpid(), "SigBlk:");

    (void)unused;
    skip_unless(!CT_THREAD_SANITIZER, "ThreadSanitizer changes signal masks");
    REQUIRE(cactus_trace_init(NULL) == 0 && signal_set(getpid(), "SigBlk:") == own);
    for (int i = library_threads(); i-- > 0;) {
        bool drain = strncmp(status_text(tids[i], "Name:"), "cactus-drain", 12) == 0;
        uint64_t open = drain ? 1 << (SIGUSR1 - 1) : 0;

        AWAIT(signal_set(tids[i], "SigBlk:") == ~(unblockable | open));
    }
}

static void priority(const char *policy)
{
    if (is(policy, "fifo"))
        skip_unless(pthread_setschedparam(pthread_self(), SCHED_FIFO,
                                          &(struct sched_param){.sched_priority = 10}) == 0,
                    "SCHED_FIFO is not allowed here");
    else
        skip_unless(setpriority(PRIO_PROCESS, 0, -5) == 0, "a negative nice is not allowed here");
    REQUIRE(cactus_trace_init(NULL) == 0);
    for (int i = library_threads(); i-- > 0;)
        REQUIRE(syscall(SYS_sched_getscheduler, tids[i]) == SCHED_OTHER &&
                getpriority(PRIO_PROCESS, tids[i]) >= 0);
    REQUIRE(is(policy, "fifo") ? syscall(SYS_sched_getscheduler, 0) == SCHED_FIFO
                               : getpriority(PRIO_PROCESS, 0) == -5);
}

static void cores(const char *mode)
{
    cpu_set_t set;
    int last = CPU_SETSIZE - 1;

    REQUIRE(sched_getaffinity(0, sizeof set, &set) == 0);
    skip_unless(CPU_COUNT(&set) > 1, "there is only one core");
    while (!CPU_ISSET(last, &set))
        last--;
    if (is(mode, "pinned")) {
        CPU_ZERO(&set);
        CPU_SET(last, &set);
        REQUIRE(sched_setaffinity(0, sizeof set, &set) == 0);
    } else {
        char number[16];

        snprintf(number, sizeof number, "%d\n", last);
        write_file(mode, number); /* the test has mounted it over the list of isolated cores */
    }
    REQUIRE(cactus_trace_init(NULL) == 0);
    for (int i = library_threads(); i-- > 0;)
        REQUIRE(sched_getaffinity(tids[i], sizeof set, &set) == 0 && !CPU_ISSET(last, &set));
}

static long long wake_ups_in(long ms)
{
    library_threads();

    long long before = await_library_asleep();

    CACTUS_TRACE_INSTANT("tick");
    sleep_ms(ms);
    return await_library_asleep() - before;
}

static void idle(const char *unused)
{
    (void)unused;
    REQUIRE(cactus_trace_init(NULL) == 0);
    report("before", wake_ups_in(300));
    REQUIRE(cactus_trace_start() == 0);
    report("while_on", wake_ups_in(100));
    REQUIRE(cactus_trace_stop() == 0);
    report("after", wake_ups_in(1100));
}

#define KILL_ON(call)                                                                              \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),                                               \
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)

/* In every thread of the process. */
static void forbid_mapping(void)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
#ifdef SYS_mmap2
        KILL_ON(SYS_mmap2),
#else
        KILL_ON(SYS_mmap),
#endif
        KILL_ON(SYS_munmap),
        KILL_ON(SYS_mremap),
        KILL_ON(SYS_mprotect),
        KILL_ON(SYS_madvise),
        KILL_ON(SYS_brk),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof filter / sizeof *filter, filter};

    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    skip_unless(
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
            syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &program) == 0,
        "there is no seccomp here");
}

static void work(int ticks, int ticks_between_sleeps)
{
    for (int tick = 0; tick < ticks; tick++) {
        uint64_t id = cactus_trace_flow_id();
        char name[32];

        snprintf(name, sizeof name, "job %d", tick % 10);
        CACTUS_TRACE_FRAME("period");
        CACTUS_TRACE_SCOPE_BUDGET("tick", 1000 * MS);
        CACTUS_TRACE_FLOW_BEGIN("given", id);
        CACTUS_TRACE_ASYNC_BEGIN("range", id);
        CACTUS_TRACE_FIBER_ENTER("fiber", id);
        {
            CACTUS_TRACE_SCOPE_DYNAMIC(name);
            CACTUS_TRACE_ARG("name", name);
            CACTUS_TRACE_COUNTER("error", tick / 7.0);
            CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "%s at %g", name, tick / 7.0);
        }
        CACTUS_TRACE_FIBER_LEAVE();
        CACTUS_TRACE_ASYNC_END("range", id);
        CACTUS_TRACE_FLOW_END("taken", id);
        if (tick % ticks_between_sleeps == 0)
            sleep_ms(1);
        if (tick % 2000 == 0)
            REQUIRE(cactus_trace_flush() == 0);
    }
    REQUIRE(cactus_trace_flush() == 0);
}

static void steady(const char *then)
{
    skip_unless(!CT_ANY_SANITIZER, "a sanitizer maps memory itself");
    REQUIRE(cactus_trace_init(NULL) == 0 && cactus_trace_thread_register("main", 0) == 0);
    work(10000, 10);
    forbid_mapping();
    work(20000, 50);
    work(20000, 2000); /* fills whole chunks, and the outputs' queues */
    if (is(then, "shutdown"))
        cactus_trace_shutdown();
    _exit(0);
}

SCENARIOS({"footprint", footprint}, {"masks", masks}, {"priority", priority}, {"cores", cores},
          {"idle", idle}, {"steady", steady})
