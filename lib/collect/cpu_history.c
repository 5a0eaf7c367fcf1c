#include "collect/cpu_history.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/affinity.h"
#include "base/alloc.h"
#include "base/compiler.h"
#include "base/descriptor.h"
#include "base/filesystem.h"
#include "collect/context_switches.h"

#define BUFFER_BYTES (128 * CT_KIB) /* some 2,000 switches */
#define RECORD_WORDS 8
#define IN_PROGRESS_MAX CT_KIB /* the kernel may have written this much beyond the head */
#define EVERY_TASK (-1)
#define OCCUPANTS_MAX 16
#define SWITCHES_MAX 256 /* of one thread, for one question: the latest */

struct ct_cpu_history {
    struct ct_perf_buffer *cpus; /* by number; that of an offline CPU is not open */
    size_t cpu_count;
    int *fds; /* of further events, which write to those buffers */
    size_t fd_count, fd_capacity;
};

static int add_event(struct ct_cpu_history *history, int32_t tid, int cpu)
{
    struct ct_perf_buffer *buffer = &history->cpus[cpu];
    struct rlimit limit;
    int fd = ct_perf_event_open(
        (struct perf_event_attr){.config = PERF_COUNT_SW_DUMMY,
                                 .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
                                 .inherit = tid != EVERY_TASK,
                                 .comm = 1,
                                 .sample_id_all = 1,
                                 .context_switch = 1,
                                 .write_backward = 1},
        tid, cpu);

    if (fd < 0 || !buffer->header)
        return ct_perf_buffer_open(buffer, fd, BUFFER_BYTES, 0);

    /* The program keeps at least three quarters of its descriptors. */
    const bool is_allowed = getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
                            history->cpu_count + history->fd_count < limit.rlim_cur / 4;

    if (!is_allowed || !CT_RESERVE(history->fds, history->fd_capacity, history->fd_count + 1)) {
        ct_fd_close(&fd);
        return is_allowed ? -ENOMEM : -EMFILE;
    }
    history->fds[history->fd_count++] = fd;
    return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, buffer->fd) == 0 ? 0 : -errno;
}

static int follow(struct ct_cpu_history *history, const cpu_set_t *online, int32_t tid)
{
    int code = 0;

    for (size_t cpu = 0; cpu < history->cpu_count && code == 0; cpu++)
        if (CPU_ISSET(cpu, online))
            code = add_event(history, tid, (int)cpu);
    return code == -ESRCH ? 0 : code;
}

/* Threads that start later inherit the events of the one that starts them. */
static int follow_own_threads(struct ct_cpu_history *history, const cpu_set_t *online)
{
    struct ct_directory_reader tasks = {.fd = open("/proc/self/task", O_RDONLY | O_CLOEXEC)};
    int code = 0;

    if (tasks.fd < 0)
        return -errno;
    for (const char *name; code == 0 && (name = ct_directory_next(&tasks));)
        if (*name != '.')
            code = follow(history, online, (int32_t)strtol(name, NULL, 10));
    close(tasks.fd);
    return code;
}

int ct_cpu_history_open(struct ct_cpu_history **result)
{
    struct ct_cpu_history *history = ct_alloc(sizeof *history);
    cpu_set_t online = {0};
    char list[256];
    size_t count = 0;

    ct_affinity_parse(ct_read_text("/sys/devices/system/cpu/online", list, sizeof list), &online);
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
        count = CPU_ISSET(cpu, &online) ? cpu + 1 : count;
    if (!history || !(history->cpus = ct_alloc(count * sizeof *history->cpus))) {
        ct_free(history);
        return -ENOMEM;
    }
    history->cpu_count = count;

    int code = follow(history, &online, EVERY_TASK);

    if (code == -EACCES || code == -EPERM)
        code = follow_own_threads(history, &online);
    if (code) {
        ct_cpu_history_close(history);
        return code;
    }
    ct_cpu_history_set_running(history, false);
    *result = history;
    return 0;
}

void ct_cpu_history_close(struct ct_cpu_history *history)
{
    if (!history)
        return;
    for (size_t i = 0; i < history->fd_count; i++)
        ct_fd_close(&history->fds[i]);
    for (size_t cpu = 0; cpu < history->cpu_count; cpu++)
        ct_perf_buffer_close(&history->cpus[cpu]);
    ct_free(history->fds);
    ct_free(history->cpus);
    ct_free(history);
}

/* Disabling an event would interrupt its CPU. Pausing its buffer only makes it write nothing. */
void ct_cpu_history_set_running(struct ct_cpu_history *history, bool running)
{
    for (size_t cpu = 0; cpu < history->cpu_count; cpu++)
        if (history->cpus[cpu].header)
            ioctl(history->cpus[cpu].fd, PERF_EVENT_IOC_PAUSE_OUTPUT, !running);
}

/* Steps through one CPU's records, newest first. The head counts down from 0. */
struct cursor {
    const struct ct_perf_buffer *buffer;
    uint64_t position;
    bool was_overwritten;
    /* The present record. */
    struct perf_event_header header;
    uint64_t words[RECORD_WORDS];
    struct ct_task task; /* that was running */
    uint64_t time;
};

static struct cursor newest(const struct ct_cpu_history *history, size_t cpu)
{
    const struct ct_perf_buffer *buffer = &history->cpus[cpu];

    return (struct cursor){buffer, .position = buffer->header ? ct_perf_buffer_head(buffer) : 0};
}

static bool step(struct cursor *at)
{
    if (at->position == 0)
        return false;

    /* Acquire, so that the head, read below, shows whether the kernel had overwritten them. */
    for (size_t i = 0; i < RECORD_WORDS; i++)
        at->words[i] = __atomic_load_n(
            ct_perf_buffer_at(at->buffer, at->position + i * sizeof *at->words), __ATOMIC_ACQUIRE);
    memcpy(&at->header, at->words, sizeof at->header);

    const size_t count = at->header.size / sizeof *at->words;

    at->was_overwritten = count < 3 || count > RECORD_WORDS ||
                          at->position - ct_perf_buffer_head(at->buffer) >
                              at->buffer->header->data_size - IN_PROGRESS_MAX;
    if (at->was_overwritten)
        return false;
    memcpy(&at->task, &at->words[count - 2], sizeof at->task);
    at->time = at->words[count - 1] + (uint64_t)at->buffer->clock_offset;
    at->position += at->header.size;
    return true;
}

static bool step_to_switch(struct cursor *at)
{
    while (step(at))
        if (at->header.type == PERF_RECORD_SWITCH || at->header.type == PERF_RECORD_SWITCH_CPU_WIDE)
            return true;
    return false;
}

struct occupants {
    struct {
        struct ct_task task;
        uint64_t time;
    } items[OCCUPANTS_MAX];
    size_t count;
};

static void add_time(struct occupants *occupants, struct ct_task task, uint64_t from, uint64_t to)
{
    size_t at = 0;

    while (at < occupants->count && occupants->items[at].task.tid != task.tid)
        at++;
    if (from >= to || at == OCCUPANTS_MAX)
        return;
    occupants->count += at == occupants->count;
    occupants->items[at].task = task;
    occupants->items[at].time += to - from;
}

/* False if the records of some of that time are gone. */
static bool add_occupants(struct occupants *occupants, struct cursor at, uint64_t from, uint64_t to)
{
    struct ct_task left = {0}; /* the task that left the CPU at `to`, if that is known */

    while (to > from && step_to_switch(&at)) {
        const bool came = ct_context_switch_kind_of(&at.header) == CT_SWITCH_RESUMED;

        add_time(occupants, came ? at.task : left, CT_MAX(at.time, from), to);
        to = CT_MIN(to, at.time);
        left = came ? (struct ct_task){0} : at.task;
    }
    if (!at.was_overwritten)
        add_time(occupants, left, from, to);
    return !at.was_overwritten;
}

/* Returns the time of all but `except`. */
static uint64_t find_longest(const struct occupants *occupants, int32_t except,
                             struct ct_task *task)
{
    uint64_t longest = 0, total = 0;

    for (size_t i = 0; i < occupants->count; i++) {
        if (occupants->items[i].task.tid == except)
            continue;
        total += occupants->items[i].time;
        if (occupants->items[i].time > longest) {
            longest = occupants->items[i].time;
            *task = occupants->items[i].task;
        }
    }
    return total;
}

bool ct_cpu_history_occupant(const struct ct_cpu_history *history, uint32_t cpu, uint64_t from,
                             uint64_t to, struct ct_task *task)
{
    struct occupants occupants = {0};

    if (cpu >= history->cpu_count || !history->cpus[cpu].header)
        return false;
    add_occupants(&occupants, newest(history, cpu), from, to);

    /* Older records may have been overwritten. Answer only if over half of the time is known. */
    return 2 * find_longest(&occupants, EVERY_TASK, task) > to - from;
}

struct thread_switches {
    struct ct_context_switch items[SWITCHES_MAX]; /* newest first */
    size_t count;
};

static void insert_switch(struct thread_switches *switches, struct ct_context_switch new)
{
    size_t at = switches->count;

    for (; at > 0 && switches->items[at - 1].time < new.time; at--)
        if (at < SWITCHES_MAX)
            switches->items[at] = switches->items[at - 1];
    if (at < SWITCHES_MAX)
        switches->items[at] = new;
    switches->count += switches->count < SWITCHES_MAX;
}

uint64_t ct_cpu_history_preemption(const struct ct_cpu_history *history, int32_t tid,
                                   int32_t except, uint64_t from, uint64_t to, struct ct_task *by)
{
    struct thread_switches switches;
    struct occupants occupants = {0};

    /* Each CPU's last switch before `from` is needed too, for the thread's state at that time. */
    switches.count = 0;
    for (uint32_t cpu = 0; cpu < history->cpu_count; cpu++) {
        for (struct cursor at = newest(history, cpu); step_to_switch(&at);) {
            if (at.task.tid != tid || at.time >= to)
                continue;
            insert_switch(&switches, (struct ct_context_switch){
                                         ct_context_switch_kind_of(&at.header), cpu, at.time, 0});
            if (at.time <= from)
                break;
        }
    }
    for (size_t i = 0; i < switches.count && to > from; to = switches.items[i++].time)
        if (switches.items[i].kind == CT_SWITCH_PREEMPTED)
            add_occupants(&occupants, newest(history, switches.items[i].cpu),
                          CT_MAX(switches.items[i].time, from), to);
    return find_longest(&occupants, except, by);
}

bool ct_cpu_history_name(const struct ct_cpu_history *history, int32_t tid,
                         char name[CT_TASK_NAME_MAX])
{
    uint64_t latest = 0;

    for (size_t cpu = 0; cpu < history->cpu_count; cpu++) {
        for (struct cursor at = newest(history, cpu); step(&at) && at.time > latest;) {
            /* Such a record has the pid and tid of the task, and then its name. */
            if (at.header.type == PERF_RECORD_COMM && (int32_t)(at.words[1] >> 32) == tid) {
                latest = at.time;
                memcpy(name, &at.words[2], CT_TASK_NAME_MAX);
                name[CT_TASK_NAME_MAX - 1] = '\0';
            }
        }
    }
    return latest != 0;
}
