/*
 * Which task ran on each CPU lately. With the privilege for it, that is any task; otherwise, any
 * thread of this process or of a child, whether it is traced or not. The kernel overwrites each
 * CPU's oldest records, and nothing is read until there is a question to answer.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define CT_TASK_NAME_MAX 16

/* Both are 0 for time in which no task that can be seen ran. */
struct ct_task {
    int32_t pid, tid;
};

struct ct_cpu_history;

/* It starts paused. Returns 0 or a negative errno. */
int ct_cpu_history_open(struct ct_cpu_history **result);
void ct_cpu_history_close(struct ct_cpu_history *history);
void ct_cpu_history_set_running(struct ct_cpu_history *history, bool running);

/* The task that had the CPU for the most of that time. False if the records are gone. */
bool ct_cpu_history_occupant(const struct ct_cpu_history *history, uint32_t cpu, uint64_t from,
                             uint64_t to, struct ct_task *task);

/* How long in that time others than `except` preempted the thread, and who did so the most. */
uint64_t ct_cpu_history_preemption(const struct ct_cpu_history *history, int32_t tid,
                                   int32_t except, uint64_t from, uint64_t to, struct ct_task *by);

/* The name that a task took lately, for one that has ended since. False if there is none. */
bool ct_cpu_history_name(const struct ct_cpu_history *history, int32_t tid,
                         char name[CT_TASK_NAME_MAX]);
