/* Scopes that are left by longjmp, or held across a switch of stacks with no fiber markers. */
#include <setjmp.h>
#include <ucontext.h>

#include "base/sanitizer.h"
#include "manual_drain.h"
#include "record/ring.h"

#define LARGE_RING (4 * CT_MIB)
#define MESSAGE "scopes left by longjmp or held across a suspension, closed as cut"

static jmp_buf recovery;

static CT_NOINLINE void jump_out_of_a_scope(void)
{
    CACTUS_TRACE_SCOPE("abandoned");
    longjmp(recovery, 1);
}

static CT_NOINLINE void abandon_a_scope(void)
{
    if (!setjmp(recovery))
        jump_out_of_a_scope();
}

static void close_expecting(const char *outline, const char *messages)
{
    struct ct_drained drained = ct_manual_drain_close();

    ct_assert_text(ct_drained_outline(&drained), outline);
    ct_assert_text(drained.messages, messages);
}

Test(out_of_turn, a_scope_around_an_abandoned_one_has_its_own_end)
{
    ct_manual_drain_open(CT_RING_MIN);
    for (int i = 0; i < 2; i++) {
        CACTUS_TRACE_SCOPE("tick");
        abandon_a_scope();
    }
    close_expecting("tick( abandoned( !) ) tick( abandoned( !) )", MESSAGE ": 2\n");
}

Test(out_of_turn, so_have_a_span_begun_by_hand_and_a_phase)
{
    ct_manual_drain_open(CT_RING_MIN);
    CACTUS_TRACE_BEGIN("sense");
    abandon_a_scope();
    CACTUS_TRACE_NEXT("act");
    abandon_a_scope();
    CACTUS_TRACE_END();
    close_expecting("sense( abandoned( !) ) act( abandoned( !) )", MESSAGE ": 2\n");
}

Test(out_of_turn, the_slow_path_tells_them_apart_too)
{
    ct_manual_drain_open(CT_RING_MIN);
    {
        CACTUS_TRACE_SCOPE_DYNAMIC("tick");
        abandon_a_scope();
        ct_fill_ring();
    }
    ct_manual_drain_read();
    {
        CACTUS_TRACE_SCOPE("tick");
    }

    struct ct_drained drained = ct_manual_drain_close();

    cr_assert_eq(drained.whole_spans, 2);
    cr_assert_eq(drained.cut_spans, 1);
    cr_assert_eq(ct_test_count(drained.messages, MESSAGE ": 1\n"), 1, "%s", drained.messages);
}

/* Nothing ends between the rounds, so only the size of the pile shows that they are not nested. */
Test(out_of_turn, a_pile_of_abandoned_scopes_costs_no_other_span)
{
    const size_t rounds = 3 * CT_DEPTH_MAX;

    ct_manual_drain_open(LARGE_RING);
    {
        CACTUS_TRACE_SCOPE("run");

        for (size_t i = 0; i < rounds; i++) {
            abandon_a_scope();
            CACTUS_TRACE_SCOPE("tick");
        }
    }

    struct ct_drained drained = ct_manual_drain_close();

    cr_assert_eq(drained.lost.spans, 0);
    cr_assert_eq(drained.whole_spans, 1 + rounds);
    cr_assert_eq(drained.cut_spans, rounds);
}

#ifndef __GLIBC__ /* musl declares these but defines none, so its tests skip the callers */
#pragma weak getcontext
#pragma weak makecontext
#pragma weak swapcontext
#endif

static ucontext_t scheduler, task;

static void hold_a_scope_across_a_switch(void)
{
    CACTUS_TRACE_SCOPE("task");
    swapcontext(&task, &scheduler);
}

static void start_task(void)
{
    static _Alignas(16) char stack[256 * CT_KIB];

    if (CT_ANY_SANITIZER)
        cr_skip_test("the sanitizers have to be told of a switch of stacks");
    if ((uintptr_t)stack > (uintptr_t)__builtin_frame_address(0))
        cr_skip_test("this machine puts static data above the stack");
    getcontext(&task);
    task.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    task.uc_link = &scheduler;
    makecontext(&task, hold_a_scope_across_a_switch, 0);
    swapcontext(&scheduler, &task);
}

static void finish_task_in_a_tick(void)
{
    CACTUS_TRACE_SCOPE("second");
    swapcontext(&scheduler, &task);
    CACTUS_TRACE_ARG("after", 1);
}

Test(out_of_turn, a_task_that_outlives_its_tick_leaves_both_ticks_whole)
{
    ct_manual_drain_open(CT_RING_MIN);
    {
        CACTUS_TRACE_SCOPE("first");
        start_task();
    }
    finish_task_in_a_tick();
    close_expecting("first( task( !) ) second( after=1 )", MESSAGE ": 1\n");
}

Test(out_of_turn, a_task_that_ends_inside_a_later_tick_leaves_it_whole)
{
    ct_manual_drain_open(CT_RING_MIN);
    start_task();
    finish_task_in_a_tick();
    {
        CACTUS_TRACE_SCOPE("third");
    }
    close_expecting("task( second( after=1 ) !) third( )", MESSAGE ": 1\n");
}

static CT_NOINLINE void resume_and_end(uint32_t scope)
{
    cactus_trace_end_scope_(scope);
    __asm__ volatile(""); /* no tail call */
}

CT_INLINE void resume_inside_a_span(uint32_t scope)
{
    CACTUS_TRACE_BEGIN("tick");
    resume_and_end(scope);
    CACTUS_TRACE_END();
}

/* As a coroutine may, whose frame was by chance where that of the tick's function is now. */
Test(out_of_turn, a_scope_that_began_at_the_stack_pointer_of_a_later_tick_leaves_it_whole)
{
    ct_manual_drain_open(CT_RING_MIN);
    resume_inside_a_span(
        cactus_trace_begin_(CACTUS_TRACE_MARKER_("task"), CACTUS_TRACE_IS_SCOPE_, 0));
    close_expecting("task( tick( ) !)", MESSAGE ": 1\n");
}

/* Each of the next three looks like one of the above by its stack pointers, and is not. */

static CT_NOINLINE void take_arguments_on_the_stack(int count, ...)
{
    __asm__ volatile("" : : "r"(count));
}

CT_INLINE void next_phase(void)
{
    CACTUS_TRACE_NEXT("act");
}

Test(out_of_turn, arguments_that_are_yet_to_be_popped_do_not_count)
{
    ct_manual_drain_open(CT_RING_MIN);
    {
        take_arguments_on_the_stack(1, 2, 3, 4, 5, 6, 7, 8);
        CACTUS_TRACE_SCOPE("sense");
        take_arguments_on_the_stack(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11,
                                    12); /* so many that gcc pops all */
        next_phase();
    }
    close_expecting("sense( ) act( )", "");
}

static CT_NOINLINE void forget_an_end(size_t bytes)
{
    CACTUS_TRACE_SCOPE("tick");
    CACTUS_TRACE_BEGIN("forgotten");
    __asm__ volatile("" : : "r"(__builtin_alloca(bytes)) : "memory");
}

Test(out_of_turn, alloca_does_not_make_a_forgotten_end_look_like_a_running_span)
{
    volatile size_t bytes = 1000;

    ct_manual_drain_open(CT_RING_MIN);
    forget_an_end(bytes);
    forget_an_end(bytes);
    close_expecting("tick( forgotten( !) ) tick( forgotten( !) )",
                    "spans never ended, closed as cut: 2\n");
}

static void recurse(int depth) /* NOLINT(misc-no-recursion) */
{
    CACTUS_TRACE_SCOPE("level");

    if (depth > 1)
        recurse(depth - 1);
}

Test(out_of_turn, a_deep_recursion_is_no_pile)
{
    ct_manual_drain_open(LARGE_RING);
    recurse(CT_DEPTH_MAX);

    struct ct_drained drained = ct_manual_drain_close();

    cr_assert_eq(drained.whole_spans, CT_DEPTH_MAX);
    ct_assert_text(drained.messages, "");
}
