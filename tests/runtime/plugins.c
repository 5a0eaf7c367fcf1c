/* Plugins that record, and are loaded and unloaded while the program is traced. */
#include "runtime/fixture.h"

static const char *const owners[] = {"alpha", "omega"};

/*
 * A span's argument is copied as it is recorded, and so tells which plugin it really came from.
 * Returns how many spans were checked: a stop can come between a span's begin and its argument.
 */
static size_t check_owners(const json_t *trace)
{
    size_t checked = 0;

    for (size_t owner = 0; owner < 2; owner++) {
        const json_t *spans = events_named(trace, ct_test_format("%s.span", owners[owner]));

        for (size_t i = 0; i < json_array_size(spans); i++) {
            const char *text = json_string_value(argument_of(json_array_get(spans, i), "owner"));

            if (text)
                ct_assert_text(text, owners[owner]);
            checked += text != NULL;
        }
    }
    return checked;
}

static void swap(const char *program)
{
    struct ct_child *child =
        run_host(.argv = CT_LIST(host(program), "swap", ct_test_built("tests/plugins")),
                 .env = CT_LIST(TO_FILE, SMALL));
    const json_t *trace = load_trace("trace.json");

    cr_assert_gt(reported(child, "same_address"), 0);
    cr_assert_eq(check_owners(trace), 100);
    for (const char *const *owner = owners; owner < owners + 2; owner++) {
        for (const char *const *kind = CT_LIST("span", "open", "count", "flow"); *kind; kind++)
            assert_count(trace, ct_test_format("%s.%s", *owner, *kind), 50);
        assert_count(trace, ct_test_format("%s.log 7 %s", *owner, *owner), 50);
        assert_count(trace, ct_test_format("%s.load", *owner), 25);
        assert_count(trace, ct_test_format("%s.unload", *owner), 25);
    }
}

Test(plugins, names_are_right_when_another_takes_the_address)
{
    swap("plugins");
}

Test(plugins, share_the_static_library_of_their_host)
{
    swap("plugins-static");
}

Test(plugins, come_and_go_while_tracing_is_toggled)
{
    run_host(.argv = CT_LIST(host("plugins"), "toggling", ct_test_built("tests/plugins")),
             .env = CT_LIST(TO_FILE, SMALL));

    const json_t *trace = load_traces("trace*.json");

    cr_assert_geq(count_named(trace, "alpha.span"), 2);
    cr_assert_geq(check_owners(trace), 2);
}

Test(plugins, the_shared_library_outlives_the_plugin_that_brought_it)
{
    run_host(.argv = CT_LIST(host("loader"), "reload",
                             ct_test_built("tests/plugins/with_shared_library.so")),
             .env = CT_LIST(TO_FILE, SMALL));
    assert_count(load_trace("trace.json"), "work", 3);
}

Test(plugins, a_static_copy_goes_with_its_plugin)
{
    if (CT_ANY_SANITIZER)
        cr_skip_test("what a static copy keeps for the life of the process counts as a leak");
    run_host(.argv = CT_LIST(host("loader"), "outlive",
                             ct_test_built("tests/plugins/with_static_library.so")),
             .env = CT_LIST(TO_FILE, SMALL));
    for (const char *const *file = CT_LIST("trace.json", "trace.1.json", "trace.2.json"); *file;
         file++)
        assert_count(load_trace(*file), "work", 1);
}

/* Unloads a plugin of 100 files. Returns how often the unloading thread woke a library thread. */
static size_t wakes_on_unload(const char *how)
{
    struct ct_child *child = run_host(.argv = CT_LIST(host("plugins"), how,
                                                      ct_test_built("tests/plugins/many_files.so")),
                                      .env = CT_LIST(TO_FILE, SMALL));

    assert_count(load_trace("trace.json"), "late destructor", 100);
    return ct_test_count(child->out, "wake=");
}

Test(plugins, dlclose_waits_once_for_all_files)
{
    cr_assert_eq(wakes_on_unload("dlclose"), 1);
}

Test(plugins, exit_does_not_wait_for_each_file)
{
    size_t wakes = wakes_on_unload("exit");

    /* Once for each of three modules, and a few times for shutdown. */
    cr_assert(wakes >= 3 && wakes < 15, "%zu wake-ups", wakes);
}
