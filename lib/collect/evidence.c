#include "collect/evidence.h"

#include <stdio.h>

#include "base/descriptor.h"
#include "base/filesystem.h"
#include "collect/context_switches.h"
#include "collect/exited_threads.h"

bool ct_evidence_init(struct ct_drain *drain)
{
    int code = drain->watch & CT_WATCH_SCHED ? ct_cpu_history_open(&drain->cpu_history) : 0;

    if (code)
        ct_evidence_report_refusal(drain, code);
    if (drain->watch & CT_WATCH_SCHED)
        drain->page_fault_hold = ct_page_fault_events_hold();
    return !(drain->watch & ~CT_WATCH_SCHED) || (drain->modules = ct_modules_new());
}

void ct_evidence_free(struct ct_drain *drain)
{
    ct_cpu_history_close(drain->cpu_history);
    ct_fd_close(&drain->page_fault_hold);
    ct_modules_free(drain->modules);
}

void ct_evidence_set_running(struct ct_drain *drain, bool running)
{
    if (drain->cpu_history)
        ct_cpu_history_set_running(drain->cpu_history, running);
}

void ct_evidence_report_refusal(struct ct_drain *drain, int code)
{
    const char *remedy = "it needs Linux 4.17 with CONFIG_PERF_EVENTS";
    struct ct_error error;

    if (code == -EACCES || code == -EPERM)
        remedy = "set the sysctl kernel.perf_event_paranoid to 2 or less (above that, Debian's and "
                 "Ubuntu's kernels ask for CAP_SYS_ADMIN); a container must also allow "
                 "perf_event_open";
    else if (code == -ENOMEM)
        remedy = "raise the sysctl kernel.perf_event_mlock_kb, or ulimit -l";
    else if (code == -EMFILE)
        remedy = "raise ulimit -n";
    ct_error_set(&error, -code, "the kernel refuses to report context switches or stacks");
    if (!drain->reported_refusal)
        ct_message("%s; %s. Tracing goes on without them", error.text, remedy);
    drain->reported_refusal = true;
}

/* The builder gives the argument the time of the track's last event. */
static void add_argument(struct ct_innermost span, const char *name, struct ct_event argument)
{
    argument.site = ct_site_cache_named(&span.drain->sites, name);
    argument.thread = span.thread;
    ct_stream_builder_put(&span.drain->builder, &argument);
}

void ct_add_number(struct ct_innermost span, const char *name, int64_t value)
{
    struct ct_event argument = ct_event_at(CT_ARG, span.track, 0);

    argument.value.integer = value;
    add_argument(span, name, argument);
}

void ct_add_text(struct ct_innermost span, const char *name, struct ct_strview text)
{
    struct ct_event argument = ct_event_with(CT_ARG, span.track, 0, text.text, text.length);

    argument.flags = CT_TEXT;
    add_argument(span, name, argument);
}

void ct_add_stack(struct ct_innermost span, const char *name, const struct ct_stack *stack,
                  size_t words)
{
    if (span.drain->modules)
        ct_add_text(span, name, ct_modules_stack_text(span.drain->modules, stack, words));
}

/* NULL if the thread has not registered under a name. */
static const char *registered_name(const struct ct_drain *drain, int32_t tid)
{
    for (size_t i = 0; i < drain->reader_count; i++)
        if (drain->readers[i]->ring->tid == tid && drain->readers[i]->has_registered_name)
            return ct_track_of(drain, drain->readers[i]->thread)->info.name;
    return NULL;
}

static bool recent_name(const struct ct_drain *drain, int32_t tid, char name[CT_TASK_NAME_MAX])
{
    return drain->cpu_history && ct_cpu_history_name(drain->cpu_history, tid, name);
}

void ct_add_thread_name(struct ct_innermost span, const char *name, int32_t tid)
{
    const char *registered = registered_name(span.drain, tid);
    char text[32];

    if (!registered && !ct_own_thread_name(tid, text) && !recent_name(span.drain, tid, text))
        snprintf(text, sizeof text, "thread %d", tid);
    ct_add_text(span, name, ct_strview(registered ? registered : text));
}

void ct_add_preemptor(struct ct_innermost span, struct ct_task task)
{
    char path[32], name[32];

    if (task.pid <= 0) {
        ct_add_text(span, CT_ARG_PREEMPTED_BY, ct_strview(CT_OUTSIDE_THE_PROCESS));
        return;
    }
    if (task.pid == span.drain->process.pid) {
        ct_add_thread_name(span, CT_ARG_PREEMPTED_BY, task.tid);
        return;
    }
    snprintf(path, sizeof path, "/proc/%d/comm", task.pid);
    if (!*ct_read_text(path, name, sizeof name) && !recent_name(span.drain, task.pid, name))
        snprintf(name, sizeof name, "process %d", task.pid);
    ct_add_text(span, CT_ARG_PREEMPTED_BY, ct_strview(name));
    ct_add_number(span, CT_ARG_PREEMPTED_BY_PID, task.pid);
}
