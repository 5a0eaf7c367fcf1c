/* Has spin search every state of ring.pml. */
#include "base/sanitizer.h"
#include "support/test.h"

static const char *search(const char *fault)
{
    static const char script[] = "cp \"$1\" . && \"$2\" $3 -a ring.pml && "
                                 "cc -w -O$4 -DSAFETY pan.c -o pan && ./pan -m1000000 -w22";

    if (CT_ANY_SANITIZER)
        cr_skip_test("the model does not depend on how the library is built");

    const struct ct_child *child =
        ct_run(.argv = CT_LIST("sh", "-c", script, "sh", ct_test_source("tests/proof/ring.pml"),
                               ct_test_require("spin"), fault, *fault ? "0" : "1"),
               .timeout_s = 170);

    ct_assert_status(child, 0);
    return child->out;
}

static void is_found(const char *fault, const char *assertion)
{
    const char *report = search(ct_test_format("-DFAULT_%s", fault));

    ct_assert_contains(report, "errors: 1");
    ct_assert_contains(report, "assertion violated");
    ct_assert_contains(report, assertion);
}

Test(model_check, holds_in_every_state)
{
    const char *report = search("");

    ct_assert_contains(report, "errors: 0");
    cr_assert(!strstr(report, "not completed") && !strstr(report, "too small"), "%s", report);

    /* The thread never stops, and takes every other step of its own. */
    ct_assert_contains(report, "\"-end-\"\n\t(1 of ");
    cr_assert_eq(ct_test_count(report, "\t(1 of "), 2, "%s", report);
}

#define CONTROL(name, fault, assertion)                                                            \
    Test(model_check_controls, name)                                                               \
    {                                                                                              \
        is_found(fault, assertion);                                                                \
    }

CONTROL(a_head_published_early_is_found, "EARLY_HEAD", "ring[")
CONTROL(an_overrun_of_the_tail_is_found, "OVERRUN", "")
CONTROL(a_limit_kept_across_a_wrap_is_found, "STALE_LIMIT", "")
CONTROL(the_end_of_a_lost_span_is_found, "STRAY_END", "")
CONTROL(a_missing_reserve_is_found, "NO_RESERVE", "words!=1")
CONTROL(an_uncounted_loss_is_found, "UNCOUNTED", "owed==0")
CONTROL(a_missing_busy_mark_is_found, "NO_BUSY_MARK", "ring[")
CONTROL(a_late_busy_mark_is_found, "LATE_BUSY_MARK", "")
