/*
 * Interrupts the workers with signal handlers that record. Where it can, it sets x86-64's trap flag
 * and single-steps a call up to an instruction that the seed chooses. Otherwise a timer sends them.
 */
#include <cactus_trace/cactus_trace.h>
#include <signal.h>
#include <ucontext.h>
#include <unistd.h>

#include "base/sanitizer.h"
#include "proof/stress/stress.h"

#define TRAP_FLAG 0x100
#define TIMER_NS 100000

static __thread struct worker *self; /* NULL without WITH_SIGNALS */
static __thread timer_t timer;
static __thread bool has_timer;

static void record_three_events(void)
{
    CACTUS_TRACE_SCOPE(HANDLER_NAME);
    CACTUS_TRACE_ARG(HANDLER_NAME, 1);
    CACTUS_TRACE_INSTANT(HANDLER_NAME);
}

static void record_in_handler(int number)
{
    const volatile struct cactus_trace_cursor_ *cursor = &cactus_trace_thread_;
    bool interrupted_a_record = cursor->ring == CACTUS_TRACE_BUSY_;
    const uint64_t *next = cursor->next;

    (void)number;
    self->handler_runs++;
    record_three_events();

    /* Checked here, since the drain may crash on a damaged ring before check_trace() runs. */
    if (interrupted_a_record && cursor->next != next)
        fail_check("damaged ring: a handler wrote into the record that it interrupted");
}

#if defined(__x86_64__) && !CT_ANY_SANITIZER

static __thread volatile unsigned steps_left;

static void on_single_step(int number, siginfo_t *info, void *context)
{
    (void)info;
    if (steps_left && --steps_left == 0)
        record_in_handler(number);
    if (!steps_left)
        ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
}

static bool install_step_handler(void)
{
    return sigaction(SIGTRAP,
                     &(struct sigaction){.sa_sigaction = on_single_step, .sa_flags = SA_SIGINFO},
                     NULL) == 0;
}

void make_interruptible_call(struct worker *worker, struct call *call)
{
    if (self && !has_timer && ct_prng_below(&worker->random, 64) == 0) {
        steps_left = 10 + (unsigned)ct_prng_below(&worker->random, 20 << call->value % 4);
        __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TRAP_FLAG);
    }
    make_call(call);
    steps_left = 0;
}

#else

static bool install_step_handler(void)
{
    return false;
}

void make_interruptible_call(struct worker *worker, struct call *call)
{
    (void)worker;
    make_call(call);
}

#endif

#ifndef sigev_notify_thread_id /* glibc 2.36 lacks it */
#define sigev_notify_thread_id _sigev_un._tid
#endif

void start_signals(struct worker *worker)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGALRM};

    self = worker;
    if (!(run.features & CONCURRENT) && install_step_handler())
        return;
    event.sigev_notify_thread_id = gettid();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = record_in_handler, .sa_flags = SA_RESTART},
              NULL);
    if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0)
        fail_to_run("cannot create a timer");
    has_timer = true;
    timer_settime(timer, 0, &(struct itimerspec){{0, TIMER_NS}, {0, TIMER_NS}}, NULL);
}

void stop_signals(void)
{
    sigset_t all;

    sigfillset(&all);
    if (has_timer) {
        pthread_sigmask(SIG_BLOCK, &all, NULL);
        timer_delete(timer);
    }
}
