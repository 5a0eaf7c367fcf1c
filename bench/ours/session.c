#include "ours/session.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/time.h"

static const char *path;
static atomic_bool had_problem;

static void on_message(const char *message, void *unused)
{
    (void)unused;
    if (strncmp(message, "wrote ", strlen("wrote ")) != 0) {
        fprintf(stderr, "%s\n", message);
        atomic_store(&had_problem, true);
    }
}

void ct_bench_session_start(const char *output, struct cactus_trace_options options)
{
    options.size = sizeof options;
    path = output ? ct_bench_scratch(output) : NULL;
    options.output = path ? path : "chrome:/dev/null";
    cactus_trace_set_message_handler(on_message, NULL);
    ct_bench_pin(0);
    if (cactus_trace_init(&options) != 0 || cactus_trace_thread_register("loop", 0) != 0)
        ct_bench_fail("%s", cactus_trace_error());
}

void ct_bench_session_stop(void)
{
    sigset_t toggle;

    cactus_trace_shutdown();
    ct_bench_unpin();
    /* Registering blocked SIGUSR1. LTTng's daemon would inherit that, and never report ready. */
    sigemptyset(&toggle);
    sigaddset(&toggle, SIGUSR1);
    pthread_sigmask(SIG_UNBLOCK, &toggle, NULL);
    if (path)
        unlink(path);
    if (atomic_load(&had_problem))
        ct_bench_fail("this run lost events or went wrong, so it does not count");
}

uint64_t ct_bench_other_threads_cpu_ns(void)
{
    uint64_t own = ct_bench_thread_cpu_ns();

    return ct_bench_process_cpu_ns() - own;
}

void ct_bench_spans(size_t count)
{
    while (count--) {
        CACTUS_TRACE_SCOPE("tick");
    }
}

void ct_bench_run_at_rate(ct_bench_work *work, size_t count, size_t per_second)
{
    uint64_t wake = ct_now();

    for (size_t done = 0; done < count; done += per_second / 1000) {
        struct timespec until = ct_timespec(wake += CT_MS);

        work(per_second / 1000);
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
    }
}
