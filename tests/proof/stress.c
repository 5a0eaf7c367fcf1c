/*
 * Runs the stress program, whose method stress/main.c explains. The controls run copies of it that
 * are linked with one fault from faults/, and each expects the check that its fault breaks to fail.
 */
#include <stdio.h>

#include "proof/stress/command_line.h"
#include "support/test.h"

#define ALL_BUT(features) (((1U << FEATURE_COUNT) - 1) & ~(unsigned)(features))
#define SEEDS (CT_ANY_SANITIZER ? 6U : 20U)
#define CONTROL_SEEDS 200 /* at most: the first failure ends the program */

static const struct ct_child *run_stress(const char *program, const char *setting, unsigned seeds,
                                         unsigned always, unsigned never)
{
    return ct_run(.argv = CT_LIST(ct_test_built(program), "1", ct_test_format("%u", seeds),
                                  ct_test_format("%u", always), ct_test_format("%u", never)),
                  .env = CT_LIST(setting), .timeout_s = 170);
}

/* Returns in how many runs the number of attempts was known exactly, rather than within bounds. */
static unsigned assert_passes(unsigned seeds, unsigned always, unsigned never)
{
    const struct ct_child *child = run_stress("tests/proof/stress", NULL, seeds, always, never);
    unsigned recorded, dropped, exact;

    ct_assert_status(child, 0);
    cr_assert_eq(
        sscanf(child->out, "recorded %u dropped %u cut %*u exact %u", &recorded, &dropped, &exact),
        3);
    cr_assert(recorded > 100 * seeds && dropped > 0, "too little was recorded or dropped: %s",
              child->out);
    return exact;
}

/* These two use no other feature, except that each seed chooses its clock. */
static void assert_passes_with(unsigned features)
{
    assert_passes(SEEDS, features, ALL_BUT(features | VDSO_CLOCK));
}

static void assert_passes_with_exact_counts(unsigned features)
{
    cr_assert_eq(assert_passes(SEEDS, features, ALL_BUT(features | VDSO_CLOCK)), SEEDS);
}

static const struct ct_child *run_with_fault(const char *fault, unsigned features)
{
    /* With no log_path, a report goes to stderr, and run-all.sh does not count it as a failure. */
    return run_stress(ct_test_format("tests/proof/faults/%s/stress", fault),
                      "TSAN_OPTIONS=halt_on_error=1", CONTROL_SEEDS, features, ALL_BUT(features));
}

static void assert_check_fails(const char *fault, unsigned features, const char *message)
{
    const struct ct_child *child = run_with_fault(fault, features);

    ct_assert_status(child, CHECK_FAILED);
    ct_assert_contains(child->out, message);
}

Test(stress, spans_nest_and_counts_add_up_with_any_features)
{
    assert_passes(8 * SEEDS, 0, 0);
}

Test(stress, counts_add_up_with_full_rings)
{
    assert_passes_with_exact_counts(0);
}

Test(stress, counts_add_up_while_threads_and_drain_race)
{
    assert_passes_with_exact_counts(CONCURRENT);
}

Test(stress, counts_add_up_with_a_slow_output)
{
    assert_passes_with_exact_counts(SLOW_OUTPUT | WITH_FIBERS);
}

Test(stress, counts_add_up_with_signal_handlers)
{
    assert_passes_with_exact_counts(WITH_SIGNALS);
    assert_passes_with_exact_counts(WITH_SIGNALS | CONCURRENT);
}

Test(stress, fibers_keep_their_spans_as_they_change_threads)
{
    assert_passes_with_exact_counts(WITH_FIBERS);
    assert_passes_with_exact_counts(WITH_FIBERS | CONCURRENT);
}

Test(stress, fibers_pass_through_threads_with_no_ring)
{
    assert_passes_with_exact_counts(WITH_FIBERS | SMALL_POOL);
}

Test(stress, a_fiber_entered_before_the_window_can_be_left)
{
    assert_passes_with(WITH_FIBERS | WITH_TOGGLES);
}

Test(stress, flows_stay_in_order_when_some_begins_are_muted)
{
    assert_passes_with(WITH_MUTING | WITH_RANGES | CONCURRENT);
}

Test(stress, a_toggle_reaches_every_source_file_at_once)
{
    assert_passes_with(WITH_TOGGLES | CONCURRENT);
}

Test(stress, times_are_exact_from_the_start_of_a_window)
{
    assert_passes_with(WITH_TOGGLES);
}

Test(stress_controls, an_uncounted_loss_is_found)
{
    assert_check_fails("uncounted-loss", 0, "wrong count of events: ");
}

Test(stress_controls, a_stray_end_is_found)
{
    assert_check_fails("stray-end", 0, "wrong nesting: a span ");
}

Test(stress_controls, a_span_left_open_on_a_fiber_is_found)
{
    assert_check_fails("lost-fiber-ends", WITH_FIBERS, "wrong nesting: a span ");
}

Test(stress_controls, an_unbalanced_output_is_found)
{
    assert_check_fails("end-of-dropped-span", SLOW_OUTPUT, "wrong nesting: a span ");
}

Test(stress_controls, a_handler_that_ignores_the_busy_mark_is_found)
{
    if (CT_THREAD_SANITIZER)
        cr_skip_test("the thread sanitizer defers signals, so none interrupts a record");
    assert_check_fails("no-busy-mark", WITH_SIGNALS, "damaged ring: a handler wrote into");
}

#if CT_THREAD_SANITIZER
#define RACE_FOUND 66 /* the thread sanitizer's exit status */

Test(stress_controls, the_thread_sanitizer_finds_a_missing_release)
{
    const struct ct_child *child = run_with_fault("relaxed-head", CONCURRENT | VDSO_CLOCK);

    ct_assert_status(child, RACE_FOUND);
    ct_assert_contains(child->err, "ThreadSanitizer: data race");

    /* Between the drain's read of a record and a worker's write of it. */
    ct_assert_contains(child->err, " ct_drain_pass ");
    ct_assert_contains(child->err, " make_call ");
}
#endif
