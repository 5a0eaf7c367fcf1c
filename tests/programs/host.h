/*
 * Helpers for a program that hosts the library. A host_* program takes the name of a scenario, and
 * perhaps an argument.
 */
#pragma once

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/sanitizer.h"

#define MS UINT64_C(1000000)
#define TIMEOUT (50000 * MS)

#define REQUIRE(condition) require(condition, #condition, __LINE__)
#define AWAIT(condition)                                                                           \
    for (uint64_t deadline_ = now() + TIMEOUT; !(condition); sleep_ms(1))                          \
    require(now() < deadline_, #condition, __LINE__)

/* Relaxed, so that they hide no race of the library's from the thread sanitizer. */
#define GET(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)
#define ADD(variable, n) __atomic_fetch_add(&(variable), n, __ATOMIC_RELAXED)

static inline void require(bool holds, const char *condition, int line)
{
    if (holds)
        return;
    dprintf(STDERR_FILENO, "line %d: not true: %s (errno %d)\n", line, condition, errno);
    _exit(1);
}

static inline void skip_unless(bool possible, const char *reason)
{
    if (possible)
        return;
    dprintf(STDOUT_FILENO, "%s", reason);
    _exit(77);
}

static inline void report(const char *what, long long number)
{
    dprintf(STDOUT_FILENO, "%s=%lld\n", what, number);
}

static inline bool is(const char *word, const char *other)
{
    return strcmp(word, other) == 0;
}

static inline uint64_t now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000 * MS + (uint64_t)time.tv_nsec;
}

/* False if a signal cut it short. */
static inline bool sleep_ms(long ms)
{
    return nanosleep(&(struct timespec){ms / 1000, ms % 1000 * (long)MS}, NULL) == 0;
}

static inline pthread_t start(void *(*run)(void *), void *argument)
{
    pthread_t thread;

    REQUIRE(pthread_create(&thread, NULL, run, argument) == 0);
    return thread;
}

static inline void join(pthread_t thread)
{
    REQUIRE(pthread_join(thread, NULL) == 0);
}

static inline void write_file(const char *path, const char *text)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

    REQUIRE(fd >= 0 && write(fd, text, strlen(text)) > 0 && close(fd) == 0);
}

/* What follows `key` in a thread's status file; valid until the next call. */
static inline const char *status_text(pid_t tid, const char *key)
{
    static char text[8192];

    snprintf(text, sizeof text, "/proc/self/task/%d/status", tid);

    int fd = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t length = read(fd, text, sizeof text - 1);

    close(fd);
    text[length > 0 ? length : 0] = '\0';

    const char *line = strstr(text, key);

    return line ? line + strlen(key) + 1 : "";
}

static inline long long status_number(pid_t tid, const char *key)
{
    return strtoll(status_text(tid, key), NULL, 10);
}

#define LIST_MAX 256

/* The numbered entries of a directory in /proc, less the descriptor that reads it. */
static inline int list(const char *path, int numbers[LIST_MAX])
{
    DIR *directory = opendir(path);
    int count = 0;

    REQUIRE(directory != NULL);
    for (struct dirent *entry; directory && count < LIST_MAX && (entry = readdir(directory));) {
        numbers[count] = (int)strtol(entry->d_name, NULL, 10);
        count += entry->d_name[0] != '.' &&
                 !(is(path, "/proc/self/fd") && numbers[count] == dirfd(directory));
    }
    if (directory)
        closedir(directory);
    return count;
}

static inline int descriptor_count(void)
{
    int numbers[LIST_MAX];

    return list("/proc/self/fd", numbers);
}

/* The threads whose names start with `prefix`. */
static inline int threads_named(const char *prefix, int tids[LIST_MAX])
{
    int all = list("/proc/self/task", tids);
    int count = 0;

    for (int i = 0; i < all; i++)
        if (strncmp(status_text(tids[i], "Name:"), prefix, strlen(prefix)) == 0)
            tids[count++] = tids[i];
    return count;
}

/*
 * How often the threads whose names start with `prefix` have gone to sleep, or -1 if one of them is
 * awake. The calling thread is left out.
 */
static inline long long sleep_count(const char *prefix)
{
    int tids[LIST_MAX];
    long long sum = 0;

    for (int i = threads_named(prefix, tids); i-- > 0;) {
        if (tids[i] == gettid())
            continue;
        if (*status_text(tids[i], "State:") != 'S')
            return -1;
        sum += status_number(tids[i], "\nvoluntary_ctxt_switches:");
    }
    return sum;
}

/* Waits until all are asleep at once, which two equal counts in a row show. Returns the count. */
static inline long long await_asleep(const char *prefix)
{
    long long count;

    AWAIT((count = sleep_count(prefix)) >= 0 && count == sleep_count(prefix));
    return count;
}

static inline long long await_library_asleep(void)
{
    return await_asleep("cactus-");
}

/*
 * A sanitizer's allocator has no fork handler, so the child inherits a held lock if another thread
 * is in malloc(). Call cactus_trace_flush() first, or the drain may wake and allocate for events
 * that are still in a ring. A thread that is starting allocates before it has its name, so this
 * waits for the threads of any name.
 */
static inline void await_safe_fork(void)
{
    if (CT_ANY_SANITIZER)
        await_asleep("");
}

static inline sigset_t only(int number)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

static inline void handle(int number, void (*handler)(int))
{
    REQUIRE(sigaction(number, &(struct sigaction){.sa_handler = handler}, NULL) == 0);
}

struct scenario {
    const char *name;
    void (*run)(const char *word);
};

static inline int run_scenario(char **argv, const struct scenario *scenario)
{
    for (; scenario->name && argv[1]; scenario++) {
        if (is(scenario->name, argv[1])) {
            scenario->run(argv[2] ? argv[2] : "");
            return 0;
        }
    }
    return 2;
}

#define SCENARIOS(...)                                                                             \
    int main(int argc, char **argv)                                                                \
    {                                                                                              \
        (void)argc;                                                                                \
        return run_scenario(argv, (const struct scenario[]){__VA_ARGS__, {NULL, NULL}});           \
    }
