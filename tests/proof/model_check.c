/*
 * Runs the model checker spin on ring.pml, a model of the ring's protocol. spin tries every
 * interleaving of a thread, its signal handler and the drain, and reports the first assertion that
 * fails. Each control puts one fault into the model, and names the assertion that it must violate.
 */
#include "support/test.h"

/* The assertions of ring.pml, as spin prints them. */
#define NOTHING_IS_OVERWRITTEN "(ring[out]==0)"
#define AN_END_HAS_ROOM "(words!=1)"
#define AN_END_MEETS_ITS_BEGIN "((ring[at]-20)==depth)"
#define A_RECORD_IS_A_BEGIN_OR_INSTANT "((ring[at]==3)||((ring[at]-10)==depth))"
#define ALL_EVENTS_ARE_COUNTED "(((at!=head)||in_call)||(unaccounted==0))"

/* Returns spin's report. A search with a fault ends early, so it is not worth optimizing. */
static const char *search(const char *fault_flag)
{
    static const char script[] = "cp \"$1\" . && \"$2\" $3 -a ring.pml && "
                                 "cc -w -O$4 -DSAFETY pan.c -o pan && ./pan -m1000000 -w22";

    if (CT_ANY_SANITIZER)
        cr_skip_test("the model does not depend on how the library is built");

    const struct ct_child *child =
        ct_run(.argv = CT_LIST("sh", "-c", script, "sh", ct_test_source("tests/proof/ring.pml"),
                               ct_test_require("spin"), fault_flag, *fault_flag ? "0" : "1"),
               .timeout_s = 170);

    ct_assert_status(child, 0);
    return child->out;
}

static void assert_violates(const char *fault_flag, const char *assertion)
{
    const char *report = search(fault_flag);

    ct_assert_contains(report, "errors: 1\n");
    ct_assert_contains(report, ct_test_format("assertion violated %s ", assertion));
}

Test(model_check, every_assertion_holds_in_every_state)
{
    const char *report = search("");

    ct_assert_contains(report, "errors: 0");
    cr_assert(!strstr(report, "not completed") && !strstr(report, "too small"), "%s", report);

    /* No step of the thread or the drain is dead code: each fails to reach only its own end. */
    ct_assert_contains(report, "\"-end-\"\n\t(1 of ");
    cr_assert_eq(ct_test_count(report, "\t(1 of "), 2, "%s", report);
}

Test(model_check_controls, a_head_published_early_is_found)
{
    assert_violates("-DFAULT_EARLY_HEAD", A_RECORD_IS_A_BEGIN_OR_INSTANT);
}

Test(model_check_controls, an_overrun_of_the_tail_is_found)
{
    assert_violates("-DFAULT_OVERRUN", NOTHING_IS_OVERWRITTEN);
}

Test(model_check_controls, a_limit_kept_across_a_wrap_is_found)
{
    assert_violates("-DFAULT_STALE_LIMIT", AN_END_HAS_ROOM);
}

Test(model_check_controls, the_end_of_a_lost_span_is_found)
{
    assert_violates("-DFAULT_STRAY_END", AN_END_MEETS_ITS_BEGIN);
}

Test(model_check_controls, a_missing_reserve_is_found)
{
    assert_violates("-DFAULT_NO_RESERVE", AN_END_HAS_ROOM);
}

Test(model_check_controls, an_uncounted_loss_is_found)
{
    assert_violates("-DFAULT_UNCOUNTED", ALL_EVENTS_ARE_COUNTED);
}

Test(model_check_controls, a_missing_busy_mark_is_found)
{
    assert_violates("-DFAULT_NO_BUSY_MARK", NOTHING_IS_OVERWRITTEN);
}

Test(model_check_controls, a_late_busy_mark_is_found)
{
    assert_violates("-DFAULT_LATE_BUSY_MARK", NOTHING_IS_OVERWRITTEN);
}
