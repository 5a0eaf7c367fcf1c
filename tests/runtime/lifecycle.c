/* Init, shutdown and exit at awkward moments, and set-up calls that race. */
#include "runtime/fixture.h"

static void destructors(const char *program)
{
    run_host(.argv = CT_LIST(host(program)), .env = CT_LIST(TO_FILE));

    const json_t *trace = load_trace("trace.json");

    assert_count(trace, "before init", 0);
    assert_count(trace, "thread_local destructor", 3);
    assert_count(trace, "key destructor", 2);
    for (const char *const *name = CT_LIST("constructor", "early atexit", "late atexit",
                                           "static destructor", "destructor function");
         *name; name++)
        assert_count(trace, *name, 1);
}

Test(lifecycle, constructors_and_destructors_record)
{
    destructors("destructors");
}

Test(lifecycle, constructors_and_destructors_record_with_the_static_library)
{
    destructors("destructors-static");
}

static void exit_from(const char *where)
{
    for (const char *const *program = CT_LIST("lifecycle", "lifecycle-static"); *program; program++)
        run_host(.argv = CT_LIST(host(*program), "exit", where), .env = CT_LIST(TO_FILE));
    for (const char *const *file = CT_LIST("trace.json", "trace.1.json"); *file; file++) {
        const json_t *trace = load_trace(*file);
        const json_t *open = json_array_get(events_named(trace, "open at exit"), 0);

        cr_assert_geq(count_named(trace, "inner"), 1000);
        cr_assert(json_is_true(argument_of(open, "cut")));
    }
}

Test(lifecycle, threads_still_record_when_main_returns)
{
    exit_from("main");
}

Test(lifecycle, another_thread_calls_exit)
{
    exit_from("thread");
}

Test(lifecycle, a_signal_handler_calls_exit)
{
    exit_from("handler");
}

Test(lifecycle, the_process_ends_with_its_own_last_thread)
{
    run_host(.argv = CT_LIST(host("lifecycle"), "end-main"), .env = CT_LIST(TO_FILE));
    assert_count(load_trace("trace.json"), "after main", 1);
}

Test(lifecycle, spans_in_signal_handlers_are_kept_or_counted)
{
    struct ct_child *child =
        run_host(.argv = CT_LIST(host("lifecycle"), "interrupt"), .env = CT_LIST(TO_FILE));
    const json_t *trace = load_trace("trace.json");

    cr_assert_eq(count_named(trace, "loop") + count_named(trace, "handler") + dropped_spans(trace),
                 reported(child, "spans"));
}

Test(lifecycle, a_thousand_rounds_leak_nothing)
{
    struct ct_child *child =
        run_host(.argv = CT_LIST(host("lifecycle"), "rounds"),
                 .env = CT_LIST(
                     "CACTUS_TRACE_OUTPUT=chrome:/dev/null,ctrace:/dev/null,perfetto:/dev/null",
                     "CACTUS_TRACE_PRINT=error", SMALL),
                 .timeout_s = 170);

    /* The heap grows by 256 KiB at a time. AddressSanitizer finds smaller leaks. */
    if (!CT_ANY_SANITIZER)
        cr_assert_leq(reported(child, "growth_kib"), 256, "%s", child->out);
}

static void race(const char *with)
{
    run_host(.argv = CT_LIST(host("lifecycle"), "race", with), .env = CT_LIST(TO_FILE, SMALL));

    const json_t *trace = load_traces("trace*.json");

    cr_assert_gt(count_named(trace, "inner"), 0);
    assert_count(trace, "still works", 1);
}

Test(lifecycle, start_stop_flush_and_the_signal_race)
{
    race("nothing else");
}

Test(lifecycle, start_stop_flush_and_the_signal_race_with_shutdown_and_init)
{
    race("restarts");
}
