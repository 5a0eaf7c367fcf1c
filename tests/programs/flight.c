/*
 * A traced program for the tests of rotation and the flight recorder. Each argument is a step,
 * written WORD or WORD=NUMBER, and it runs them in order.
 */
#include <cactus_trace/cactus_trace.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "programs/host.h"

static long ticks_done;
static char *guarded; /* a page whose first access faults */
static struct sigaction previous_action;

static void print(const char *line)
{
    if (write(STDOUT_FILENO, line, strlen(line)) < 0)
        _exit(3);
}

static void tick(void)
{
    CACTUS_TRACE_SCOPE("tick");
    CACTUS_TRACE_COUNTER("number", ticks_done++);
}

static void ticks(long count)
{
    for (long i = 0; i < count; i++) {
        tick();
        if (i % 10000 == 9999)
            cactus_trace_flush(); /* so that the ring cannot fill up */
    }
}

/* Ticks every millisecond until a byte or the end comes on stdin. */
static void await(long unused)
{
    char byte;

    (void)unused;
    tick();
    print("ready\n");
    while (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 1) <= 0)
        tick();
    if (read(STDIN_FILENO, &byte, 1) < 0)
        exit(3);
}

/*
 * Records the counter "idle_us" until it reaches `ms`. It counts only the time in which the
 * library's threads sleep of their own accord, and not that in which they run or wait for a CPU or
 * a disk. An interval counts for at most 4 ms, since this thread too may have been held up.
 */
static void count_idle_time(long ms)
{
    uint64_t last = now();

    for (long idle_us = 0; idle_us < 1000 * ms;) {
        CACTUS_TRACE_COUNTER("idle_us", idle_us);
        usleep(500);

        long passed_us = (long)(now() - last) / 1000;

        last += 1000 * (uint64_t)passed_us;
        if (sleep_count("") >= 0) /* every other thread is asleep */
            idle_us += passed_us < 4000 ? passed_us : 4000;
    }
}

static void miss(long count)
{
    for (long i = 0; i < count; i++) {
        CACTUS_TRACE_SCOPE_BUDGET("late", 1000);
        usleep(100);
    }
}

static void hang(long unused)
{
    CACTUS_TRACE_SCOPE_BUDGET("hung", 1000000);
    (void)unused;
    for (;;)
        pause();
}

static void *snapshot_here(void *unused)
{
    cactus_trace_snapshot("from a thread");
    return unused;
}

static void snapshot(long unused)
{
    pthread_t thread;

    (void)unused;
    if (pthread_create(&thread, NULL, snapshot_here, NULL) || pthread_join(thread, NULL))
        exit(3);
}

static void fault(long count)
{
    CACTUS_TRACE_SCOPE("doomed");
    for (long i = 0; i < count; i++) {
        mprotect(guarded, 1, PROT_NONE);
        *(volatile char *)guarded = 1;
    }
}

static void fork_and_fault(long unused)
{
    int status = 0;

    (void)unused;
    if (fork() == 0)
        fault(1);
    wait(&status);
    print(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV ? "the child crashed\n" : "");
}

static void recover(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (number == SIGSEGV && info->si_addr == guarded)
        print("recovered\n");
    mprotect(guarded, 1, PROT_WRITE);
}

static void print_and_reraise(int number)
{
    print("last words\n");
    raise(number);
}

static void pass_on(int number, siginfo_t *info, void *context)
{
    if (previous_action.sa_flags & SA_SIGINFO)
        previous_action.sa_sigaction(number, info, context);
    print("passed on\n");
}

static void set_action(int number, struct sigaction action)
{
    sigaction(number, &action, &previous_action);
}

static void run_simple_step(const char *word, int number)
{
    if (strcmp(word, "init") == 0 && cactus_trace_init(NULL) == 0)
        cactus_trace_thread_register("loop", 0);
    else if (strcmp(word, "shutdown") == 0)
        cactus_trace_shutdown();
    else if (strcmp(word, "start") == 0)
        cactus_trace_start();
    else if (strcmp(word, "stop") == 0)
        cactus_trace_stop();
    else if (strcmp(word, "flush") == 0)
        cactus_trace_flush();
    else if (strcmp(word, "raise") == 0)
        raise(number);
    else if (strcmp(word, "recover") == 0)
        set_action(number, (struct sigaction){.sa_sigaction = recover, .sa_flags = SA_SIGINFO});
    else if (strcmp(word, "last-words") == 0)
        set_action(number, (struct sigaction){.sa_handler = print_and_reraise,
                                              .sa_flags = (int)SA_RESETHAND});
    else if (strcmp(word, "pass-on") == 0)
        set_action(number, (struct sigaction){.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO});
    else if (strcmp(word, "abort") == 0)
        abort();
    else
        exit(2);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *word;
        void (*run)(long);
    } steps[] = {{"ticks", ticks},         {"await", await},          {"miss", miss},
                 {"hang", hang},           {"fault", fault},          {"snapshot", snapshot},
                 {"fork", fork_and_fault}, {"idle", count_idle_time}, {NULL, NULL}};

    guarded = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    signal(SIGSEGV, SIG_DFL); /* in place of a sanitizer's handler */
    for (int i = 1; i < argc; i++) {
        char *rest = argv[i];
        const char *word = strsep(&rest, "=");
        long number = rest ? strtol(rest, NULL, 10) : 1;
        size_t at = 0;

        while (steps[at].word && strcmp(steps[at].word, word) != 0)
            at++;
        if (steps[at].word)
            steps[at].run(number);
        else
            run_simple_step(word, (int)number);
    }
    return 0;
}
