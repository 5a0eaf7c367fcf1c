/* Signal handlers that record: from a timer, or on x86-64 at a chosen instruction of a call. */
#include <cactus_trace/cactus_trace.h>
#include <signal.h>
#include <ucontext.h>
#include <unistd.h>

#include "base/sanitizer.h"
#include "proof/stress/stress.h"

#define TRAP_FLAG 0x100
#define TIMER_NS 100000

static __thread struct worker *self;
static __thread timer_t timer;
static __thread bool has_timer;

static void record(int number)
{
    (void)number;
    self->handler_runs++;

    CACTUS_TRACE_SCOPE(HANDLER_NAME);
    CACTUS_TRACE_ARG(HANDLER_NAME, 1);
    CACTUS_TRACE_INSTANT(HANDLER_NAME);
}

#if defined(__x86_64__) && !CT_ANY_SANITIZER

static __thread volatile unsigned steps_left;

static void step(int number, siginfo_t *info, void *context)
{
    (void)info;
    if (steps_left && --steps_left == 0)
        record(number);
    if (!steps_left)
        ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
}

static bool can_step(void)
{
    return sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = step, .sa_flags = SA_SIGINFO},
                     NULL) == 0;
}

void make_interruptible_call(struct worker *worker, const struct call *call)
{
    if (self && !has_timer && ct_prng_below(&worker->random, 64) == 0) {
        steps_left = 10 + (unsigned)ct_prng_below(&worker->random, 20 << call->value % 4);
        __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TRAP_FLAG);
    }
    make_call(call);
    steps_left = 0;
}

#else

static bool can_step(void)
{
    return false;
}

void make_interruptible_call(struct worker *worker, const struct call *call)
{
    (void)worker;
    make_call(call);
}

#endif

void start_signals(struct worker *worker)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGALRM};

    self = worker;
    if (!(run.features & CONCURRENT) && can_step())
        return;
    event._sigev_un._tid = gettid();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = record, .sa_flags = SA_RESTART}, NULL);
    if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0)
        fail_check("no timer");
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
