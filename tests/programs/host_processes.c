/* Forks, daemonises and execs while it is traced. */
#include <cactus_trace/cactus_trace.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "programs/host.h"

#define NO_THREADS "ThreadSanitizer cannot start threads after a fork of several"

static int done;

static void reap(pid_t child)
{
    int status;

    REQUIRE(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static void begin(void)
{
    REQUIRE(cactus_trace_init(NULL) == 0 && cactus_trace_thread_register("main", 0) == 0);
    CACTUS_TRACE_INSTANT("parent");
}

/* Takes each of the library's locks, over and over. */
static void *contend(void *unused)
{
    for (size_t round = 0; !GET(done); round++) {
        REQUIRE(cactus_trace_thread_register("busy", 16384 << round % 7) == 0);
        REQUIRE(cactus_trace_set_categories("all") == 0);
        REQUIRE(cactus_trace_label_get("label", NULL, NULL, NULL, round % 64) != NULL);
        CACTUS_TRACE_INSTANT("busy");
        REQUIRE(cactus_trace_flush() == 0);
    }
    return unused;
}

static void run_child(bool traced)
{
    CACTUS_TRACE_INSTANT("untraced child");
    raise(SIGUSR1);
    REQUIRE(!cactus_trace_is_on() && cactus_trace_flush() == 0 && cactus_trace_start() == -ESRCH);
    REQUIRE(cactus_trace_thread_register("child", 0) == 0);
    if (traced) {
        REQUIRE(cactus_trace_init(NULL) == 0);
        CACTUS_TRACE_INSTANT("child");
    }
    cactus_trace_shutdown();

    /* A sanitizer's own exit code looks for the threads that the fork left behind. */
    if (CT_ANY_SANITIZER)
        _exit(0);
    exit(0);
}

static void fork_many(const char *mode)
{
    bool traced = is(mode, "traced");

    skip_unless(!traced || !CT_THREAD_SANITIZER, NO_THREADS);
    begin();

    /* A sanitizer's allocator is not safe to fork while it is in use. */
    ADD(done, CT_ANY_SANITIZER);

    pthread_t threads[] = {start(contend, NULL), start(contend, NULL)};

    for (int i = 0; i < 2 && CT_ANY_SANITIZER; i++)
        join(threads[i]);
    for (int i = 0; i < 30; i++) {
        CACTUS_TRACE_SCOPE("fork");
        if (CT_ANY_SANITIZER)
            REQUIRE(cactus_trace_flush() == 0);
        await_safe_fork();

        pid_t child = fork();

        if (child == 0)
            run_child(traced);
        reap(child);
    }
    ADD(done, 1);
    for (int i = 0; i < 2 && !CT_ANY_SANITIZER; i++)
        join(threads[i]);
}

/* As container runtimes do: no fork handler runs. */
static void clone_and_exit(const char *unused)
{
    (void)unused;
    skip_unless(!CT_ANY_SANITIZER, "a sanitizer cannot follow a bare clone");
    begin();

    pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);

    if (child == 0) {
        alarm(30);
        CACTUS_TRACE_INSTANT("untraced child");
        exit(0);
    }
    reap(child);
    CACTUS_TRACE_INSTANT("parent");
}

static void daemonise(const char *unused)
{
    int descriptors = descriptor_count();

    (void)unused;
    skip_unless(!CT_THREAD_SANITIZER, NO_THREADS);
    begin();
    REQUIRE(cactus_trace_flush() == 0);
    await_safe_fork();
    REQUIRE(daemon(1, 1) == 0);
    alarm(60);
    REQUIRE(descriptor_count() == descriptors);
    syscall(SYS_close_range, 0, ~0U, 0);
    REQUIRE(cactus_trace_init(NULL) == 0);

    /* The library must not have taken the numbers of the standard streams. */
    for (int fd = 0; fd < 3; fd++)
        REQUIRE(open("/dev/null", O_RDWR | O_CLOEXEC) == fd);
    CACTUS_TRACE_INSTANT("daemon");
    cactus_trace_shutdown();
    write_file("done", "yes");
    _exit(0);
}

/* With "reuse", a file of the program's then takes every number that the library had. */
static void close_everything(const char *then)
{
    skip_unless(!CT_ANY_SANITIZER, "a sanitizer reports this as a race, and loses its own log");
    begin();
    REQUIRE(cactus_trace_flush() == 0);
    await_library_asleep();
    syscall(SYS_close_range, 3, ~0U, 0);
    for (int i = 0; i < 40 && is(then, "reuse"); i++)
        REQUIRE(open("own", O_WRONLY | O_CREAT | O_CLOEXEC, 0600) >= 0);
    CACTUS_TRACE_INSTANT("lost");
    kill(getpid(), SIGUSR1);

    clock_t before = clock();

    sleep_ms(300);
    report("cpu_ms", (clock() - before) * 1000 / CLOCKS_PER_SEC);
    REQUIRE(cactus_trace_flush() == -EBADF && !cactus_trace_is_on());
    REQUIRE(cactus_trace_thread_register("main", 65536) == 0);
}

static void after_exec(const char *unused)
{
    (void)unused;
    report("descriptors_after", descriptor_count());
    report("blocked", strtoll(status_text(getpid(), "SigBlk:"), NULL, 16));
    REQUIRE(cactus_trace_init(NULL) == 0);
    CACTUS_TRACE_INSTANT("new program");
}

static void exec(const char *how)
{
    char *const argv[] = {"/proc/self/exe", "after-exec", NULL};
    pid_t child = 0;

    report("descriptors_before", descriptor_count());
    begin();
    REQUIRE(cactus_trace_flush() == 0);
    if (is(how, "spawn"))
        REQUIRE(posix_spawn(&child, argv[0], NULL, NULL, argv, environ) == 0);
    else if (is(how, "fork"))
        child = fork();
    if (child == 0)
        execv(argv[0], argv);
    reap(child);
}

SCENARIOS({"fork", fork_many}, {"clone", clone_and_exit}, {"daemon", daemonise}, {"exec", exec},
          {"close", close_everything}, {"after-exec", after_exec})
