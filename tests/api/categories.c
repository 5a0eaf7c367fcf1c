/* Choosing which categories record. This file's is "default", and that of noisy.c "noisy". */
#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "noisy.h"
#include "programs/host.h"
#include "trace.h"

static void quiet(void)
{
    CACTUS_TRACE_SCOPE("quiet");
}

static void mute(void)
{
    cr_assert_eq(cactus_trace_set_categories("-noisy"), 0);
}

static void unmute(void)
{
    cr_assert_eq(cactus_trace_set_categories(NULL), 0);
}

Test(categories, a_muted_one_leaves_no_trace_but_what_is_inside_stays)
{
    ct_trace_begin(.categories = " -NOISY ");
    cr_assert(cactus_trace_is_on() && !ct_noisy_is_on());
    {
        CACTUS_TRACE_SCOPE("outer");
        ct_noisy_around(quiet);
        quiet();
    }

    json_t *trace = ct_trace_end();

    ct_assert_text(ct_trace_outline(trace, "main"), "outer(quiet quiet)");
    cr_assert_not(ct_trace_arg(ct_trace_only(trace, "outer"), "level"));
    cr_assert_eq(json_array_size(ct_trace_select(trace, "C", NULL)), 0);
    cr_assert_eq(ct_test_count(ct_trace_messages(), "\n"), 1, "%s", ct_trace_messages());
}

Test(categories, a_list_leaves_out_all_others)
{
    ct_trace_begin(.categories = "io, noisy");
    ct_noisy_around(quiet);
    ct_assert_text(ct_trace_outline(ct_trace_end(), "main"), "noise echo(bang)");
}

Test(categories, spaces_separate_them_as_commas_do)
{
    ct_trace_begin(.categories = "io noisy");
    ct_noisy_around(quiet);
    ct_assert_text(ct_trace_outline(ct_trace_end(), "main"), "noise echo(bang)");
}

Test(categories, a_name_that_no_code_has_gets_a_warning)
{
    ct_trace_begin(.categories = "noisy, nosiy");
    ct_assert_contains(ct_trace_messages(), "has the category \"nosiy\"; there are: default, ");
    cr_assert_eq(cactus_trace_set_categories("-niosy"), 0);
    ct_assert_contains(ct_trace_messages(), "has the category \"niosy\"");
    cr_assert_eq(cactus_trace_set_categories("all, -NOISY"), 0);
    cr_assert_eq(ct_test_count(ct_trace_messages(), "has the category"), 2);
    ct_trace_end();
}

Test(categories, a_change_inside_a_span_unbalances_nothing)
{
    ct_trace_begin();
    CACTUS_TRACE_BEGIN("outer");
    ct_noisy_around(mute);
    ct_noisy_around(unmute);
    ct_noisy_begin();
    ct_noisy_range(true);
    mute();
    ct_noisy_range(false);
    ct_noisy_begin();
    unmute();
    ct_noisy_end();
    quiet();
    mute();
    ct_noisy_end();
    quiet();
    CACTUS_TRACE_END();

    json_t *trace = ct_trace_end();

    ct_assert_text(ct_trace_outline(trace, "main"), "outer(noise echo(bang) by hand(quiet) quiet)");
    cr_assert_eq(json_array_size(ct_trace_select(trace, "e", "range")), 1);
    cr_assert_eq(ct_test_count(ct_trace_messages(), "\n"), 1, "%s", ct_trace_messages());
}

Test(categories, a_bad_list_is_refused)
{
    cr_assert_eq(cactus_trace_set_categories("io,-"), -EINVAL);
    ct_assert_contains(cactus_trace_error(), "\"io,-\" is no list of categories");
}

Test(categories, a_list_from_before_init_holds_even_after_a_failed_init)
{
    struct cactus_trace_options bad = {.size = sizeof bad, .output = "no", .categories = "noisy"};

    mute();
    ct_trace_keep_messages();
    cr_assert_eq(cactus_trace_init(&bad), -EINVAL);
    ct_trace_begin();
    ct_noisy_around(quiet);
    ct_assert_text(ct_trace_outline(ct_trace_end(), "main"), "quiet");
}

Test(categories, the_option_and_the_variable_replace_a_list_from_before_init)
{
    mute();
    ct_trace_begin(.categories = "noisy");
    cr_assert(ct_noisy_is_on() && !cactus_trace_is_on());
    cactus_trace_shutdown();
    mute();
    setenv("CACTUS_TRACE_CATEGORIES", "all", 1);
    ct_trace_begin(.categories = "noisy");
    cr_assert(ct_noisy_is_on() && cactus_trace_is_on());
    cactus_trace_shutdown();
}

Test(categories, a_list_lasts_until_shutdown)
{
    mute();
    cactus_trace_shutdown(); /* which does nothing before init */
    ct_trace_begin();
    cr_assert_not(ct_noisy_is_on());
    cactus_trace_shutdown();
    ct_trace_begin();
    cr_assert(ct_noisy_is_on());
    cactus_trace_shutdown();
    mute();
    ct_trace_begin();
    cr_assert_not(ct_noisy_is_on());
    cactus_trace_shutdown();
}

Test(categories, the_child_of_a_traced_process_starts_with_all)
{
    struct cactus_trace_options options = {.size = sizeof options, .output = "chrome:/dev/null"};
    int status;

    if (CT_THREAD_SANITIZER)
        cr_skip_test("ThreadSanitizer cannot start threads after a fork of several");
    ct_trace_begin(.categories = "-noisy");
    cr_assert_eq(cactus_trace_flush(), 0);
    await_safe_fork();

    pid_t child = fork();

    if (child == 0) {
        options.control = "off";
        cactus_trace_set_message_handler(NULL, NULL);
        _exit(cactus_trace_init(&options) != 0 || !ct_noisy_is_on());
    }
    cr_assert(waitpid(child, &status, 0) == child && status == 0);
    cactus_trace_shutdown();
}
