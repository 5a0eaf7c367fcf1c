/* Is linked with the watch library, and calls what that wraps. */
#include <cactus_trace/cactus_trace.h>
#include <dlfcn.h>
#include <semaphore.h>
#include <sys/stat.h>

#include "host.h"

#define UNTOUCHED 1234 /* a value of errno */
#define RT_PRIORITY 20

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static sem_t is_locked;
static void *volatile block;

/* It runs before the constructors of every library, the watch library's too. */
static void before_constructors(void)
{
    if (CT_ANY_SANITIZER)
        return;
    block = calloc(1, 100);
    REQUIRE(block && pthread_mutex_lock(&mutex) == 0 && pthread_mutex_unlock(&mutex) == 0);
    REQUIRE(write(STDOUT_FILENO, "", 0) == 0);
    free(block);
}

__attribute__((section(".preinit_array"), used)) static void (*preinit)(void) = before_constructors;

static void start_tracing(void)
{
    REQUIRE(cactus_trace_init(NULL) == 0 && cactus_trace_thread_register("control", 0) == 0);
    sem_init(&is_locked, 0, 0);
}

static void init_mutex(pthread_mutex_t *lock, int (*set)(pthread_mutexattr_t *, int), int value)
{
    pthread_mutexattr_t attributes;

    REQUIRE(pthread_mutexattr_init(&attributes) == 0 && set(&attributes, value) == 0);
    skip_unless(pthread_mutex_init(lock, &attributes) == 0, "there is no such mutex here");
}

/* glibc sets its lock word to 2 once a thread waits. musl counts the waiters. */
static bool has_waiter(void)
{
#ifdef __GLIBC__
    return GET(mutex.__data.__lock) == 2;
#else
    return GET(mutex.__u.__i[2]) > 0;
#endif
}

static void *flush_log(void *unused)
{
    pthread_setname_np(pthread_self(), "logger");
    pthread_mutex_lock(&mutex);
    sem_post(&is_locked);
    AWAIT(has_waiter());
    sleep_ms(5);
    pthread_mutex_unlock(&mutex);
    block = NULL;
    return unused;
}

static inline __attribute__((always_inline)) void publish_state(void)
{
    REQUIRE(pthread_mutex_lock(&mutex) == 0); /* the line of the wait */
    pthread_mutex_unlock(&mutex);
}

static __attribute__((noinline)) void tick(void)
{
    CACTUS_TRACE_SCOPE_DEADLINE("tick", now(), 0);
    publish_state();

    void *volatile scratch = malloc(1 << 20);

    free(scratch);
    REQUIRE(write(STDOUT_FILENO, "", 0) == 0);
}

static void late_tick(const char *how)
{
    start_tracing();

    const pthread_t logger = start(flush_log, NULL);

    sem_wait(&is_locked);
    tick();
    join(logger);
    if (is(how, "killed"))
        kill(getpid(), SIGKILL);
}

static void *lock_and_exit(void *lock)
{
    pthread_mutex_lock(lock);
    return NULL;
}

static void check_locks(void)
{
    static pthread_mutex_t checked, robust;
    static pthread_rwlock_t shared = PTHREAD_RWLOCK_INITIALIZER;
    const struct timespec past = {0}, bad = {.tv_nsec = -1};

    init_mutex(&checked, pthread_mutexattr_settype, PTHREAD_MUTEX_ERRORCHECK);
    errno = UNTOUCHED;
    report("lock", pthread_mutex_lock(&checked));
    report("lock again", pthread_mutex_lock(&checked));
    report("unlock", pthread_mutex_unlock(&checked));
    report("unlock again", pthread_mutex_unlock(&checked));
#ifdef __GLIBC__
    report("bad clock", pthread_mutex_clocklock(&mutex, CLOCK_PROCESS_CPUTIME_ID, &past));
#endif
    report("free", pthread_mutex_timedlock(&mutex, &past));
    report("taken", pthread_mutex_timedlock(&mutex, &past));
    report("bad time", pthread_rwlock_timedrdlock(&shared, &bad));
    report("read", pthread_rwlock_rdlock(&shared));
    report("write", pthread_rwlock_timedwrlock(&shared, &past));
    report("errno", errno);
    init_mutex(&robust, pthread_mutexattr_setrobust, PTHREAD_MUTEX_ROBUST);
    join(start(lock_and_exit, &robust));
    report("holder died", pthread_mutex_lock(&robust));
}

/* Prints results, which must not depend on what is watched. */
static void results(const char *unused)
{
    volatile size_t too_much = SIZE_MAX;
    struct stat status;

    (void)unused;
    start_tracing();
    check_locks();
    errno = UNTOUCHED;
    block = malloc(1 << 20);
    free(block);
    report("after malloc", errno);
    block = malloc(too_much);
    report("no memory", block ? 0 : errno);
    report("bad descriptor", write(-1, "", 1) < 0 ? errno : 0);
    report("mode",
           fstat(open("new", O_CREAT | O_WRONLY, 0400), &status) ? -1 : (int)status.st_mode);
    report("printed", printf("%d %s %.1f\n", 1, "two", 3.0));
}

static void *read_for_ever(void *ends)
{
    char byte;

    REQUIRE(cactus_trace_thread_register("reader", 0) == 0);
    pthread_cancel(pthread_self());

    /* None of these is a cancellation point. */
    pthread_mutex_lock(&mutex);
    pthread_mutex_timedlock(&mutex, &(struct timespec){0});
    pthread_mutex_unlock(&mutex);
    block = malloc(1);
    REQUIRE(read(*(int *)ends, &byte, 1) == 1);
    return NULL;
}

static void cancel(const char *unused)
{
    int ends[2];
    void *result = NULL;

    (void)unused;
    start_tracing();
    REQUIRE(pipe(ends) == 0 && pthread_join(start(read_for_ever, ends), &result) == 0);
    REQUIRE(result == PTHREAD_CANCELED && block);
}

static void *hold_until_boosted(void *lock)
{
    pthread_setname_np(pthread_self(), "holder");
    pthread_mutex_lock(lock);
    sem_post(&is_locked);
    for (int priority = 0; priority != -1 - RT_PRIORITY; sleep_ms(1)) {
        FILE *file = fopen("/proc/thread-self/stat", "re");

        /* The priority is the 18th field. */
        for (int field = 1; field < 18; field++)
            REQUIRE(fscanf(file, "%*s") == 0);
        REQUIRE(fscanf(file, "%d", &priority) == 1);
        fclose(file);
    }
    pthread_mutex_unlock(lock);
    return NULL;
}

static void inherit(const char *unused)
{
    static pthread_mutex_t inheriting;

    (void)unused;
    start_tracing();
    init_mutex(&inheriting, pthread_mutexattr_setprotocol, PTHREAD_PRIO_INHERIT);

    const pthread_t holder = start(hold_until_boosted, &inheriting);

    sem_wait(&is_locked);
    skip_unless(!pthread_setschedparam(pthread_self(), SCHED_FIFO,
                                       &(struct sched_param){.sched_priority = RT_PRIORITY}),
                "it needs a real-time priority");
    REQUIRE(pthread_mutex_lock(&inheriting) == 0);
    pthread_setschedparam(pthread_self(), SCHED_OTHER, &(struct sched_param){0});
    pthread_mutex_unlock(&inheriting);
    join(holder);
}

/* Reports how much jemalloc has handed to this thread during a tick. */
static void count_jemalloc(const char *unused)
{
    int (*control)(const char *, void *, size_t *, void *, size_t);
    uint64_t *allocated;

    (void)unused;
    *(void **)&control = dlsym(RTLD_DEFAULT, "mallctl");
    skip_unless(control, "jemalloc is not installed");
    REQUIRE(control("thread.allocatedp", &allocated, &(size_t){sizeof allocated}, NULL, 0) == 0);
    start_tracing();

    const uint64_t before = *allocated;

    tick();
    report("allocated", (long long)(*allocated - before));
}

SCENARIOS({"late-tick", late_tick}, {"results", results}, {"cancel", cancel}, {"inherit", inherit},
          {"jemalloc", count_jemalloc})
