/* Seeded mixes of every record call; mix/ has the program. */
#include <stdio.h>

#include "base/sanitizer.h"
#include "proof/stress/stress.h"
#include "support/test.h"

#define ALL_BUT(features) (((1U << FEATURE_COUNT) - 1) & ~(unsigned)(features))
#define SEEDS (CT_ANY_SANITIZER ? 6U : 20U)

static struct ct_child *run_stress(const char *program, unsigned seeds, unsigned always,
                                   unsigned never)
{
    /* A control's race is no failure of the run's, so its report stays out of the log. */
    const char *env = strcmp(program, "stress") ? "TSAN_OPTIONS=halt_on_error=1" : NULL;

    return ct_run(.argv = CT_LIST(ct_test_built(ct_test_format("tests/proof/%s", program)), "1",
                                  ct_test_format("%u", seeds), ct_test_format("%u", always),
                                  ct_test_format("%u", never)),
                  .env = CT_LIST(env), .timeout_s = 170);
}

/* Returns in how many runs the number of attempts was known exactly, rather than within bounds. */
static unsigned holds(unsigned seeds, unsigned always, unsigned never)
{
    const struct ct_child *child = run_stress("stress", seeds, always, never);
    unsigned recorded, dropped, exact;

    ct_assert_status(child, 0);
    cr_assert_eq(
        sscanf(child->out, "recorded %u dropped %u cut %*u exact %u", &recorded, &dropped, &exact),
        3);
    cr_assert(recorded > 100 * seeds && dropped > 0, "too tame: %s", child->out);
    return exact;
}

static void holds_exactly(unsigned features)
{
    cr_assert_eq(holds(SEEDS, features, ALL_BUT(features | VDSO_CLOCK)), SEEDS);
}

static void holds_with(unsigned features)
{
    holds(SEEDS, features, ALL_BUT(features | VDSO_CLOCK));
}

static const char *fails(const char *fault, unsigned features)
{
    const struct ct_child *child =
        run_stress(ct_test_format("faults/%s/stress", fault), 200, features, ALL_BUT(features));

    cr_assert_neq(child->status, 0, "%s goes unnoticed: %s", fault, child->out);
    return ct_test_format("%s%s", child->out, child->err);
}

Test(stress, of_any_features_are_balanced_and_add_up)
{
    holds(8 * SEEDS, 0, 0);
}

Test(stress, add_up_exactly_with_full_rings)
{
    holds_exactly(0);
}

Test(stress, add_up_exactly_while_threads_and_drain_race)
{
    holds_exactly(CONCURRENT);
}

Test(stress, add_up_exactly_with_a_slow_output)
{
    holds_exactly(SLOW_OUTPUT | WITH_FIBERS);
}

Test(stress, add_up_exactly_with_signal_handlers)
{
    holds_exactly(WITH_SIGNALS);
    holds_exactly(WITH_SIGNALS | CONCURRENT);
}

Test(stress, keep_the_spans_of_hopping_fibers_apart)
{
    holds_exactly(WITH_FIBERS);
    holds_exactly(WITH_FIBERS | CONCURRENT);
}

Test(stress, follow_fibers_through_threads_with_no_ring)
{
    holds_exactly(WITH_FIBERS | SMALL_POOL);
}

Test(stress, leave_fibers_that_were_entered_before_the_window)
{
    holds_with(WITH_FIBERS | WITH_TOGGLES);
}

Test(stress, keep_flows_in_order_when_some_begins_are_muted)
{
    holds_with(WITH_MUTING | WITH_RANGES | CONCURRENT);
}

Test(stress, switch_every_file_at_one_moment)
{
    holds_with(WITH_TOGGLES | CONCURRENT);
}

Test(stress, keep_exact_times_from_the_start_of_a_window)
{
    holds_with(WITH_TOGGLES);
}

Test(stress_controls, an_uncounted_loss_is_found)
{
    ct_assert_contains(fails("uncounted-loss", 0), "recorded + dropped is");
}

Test(stress_controls, a_stray_end_is_found)
{
    ct_assert_contains(fails("stray-end", 0), " span");
}

Test(stress_controls, a_span_left_open_on_a_fiber_is_found)
{
    ct_assert_contains(fails("lost-fiber-ends", WITH_FIBERS), " span");
}

Test(stress_controls, an_unbalanced_output_is_found)
{
    ct_assert_contains(fails("end-of-dropped-span", SLOW_OUTPUT), "an end ");
}

/* It may as well crash the drain as fail a check. */
Test(stress_controls, a_handler_that_ignores_the_busy_mark_is_found)
{
    if (CT_ANY_SANITIZER)
        cr_skip_test("sanitizers put signals off, or report the damage as a failure of the run");
    fails("no-busy-mark", WITH_SIGNALS);
}

#if CT_THREAD_SANITIZER
Test(stress_controls, the_thread_sanitizer_finds_a_missing_release)
{
    ct_assert_contains(fails("relaxed-head", CONCURRENT | VDSO_CLOCK), "data race");
}
#endif
