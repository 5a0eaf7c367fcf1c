/* A real program, and sessions that come and go. */
#include "formats/lttng/fixture.h"

#define HOST "\"$PROGRAMS\"/lttng_host "

#define SESSION(name, options)                                                                     \
    "lttng -n create " name " -o " name " " options "\n"                                           \
    "lttng -n enable-event -u 'cactus_trace:*'; lttng -n start\n"

Test(lttng, gets_every_event_of_a_program_that_just_exits)
{
    const char *events = record(HOST "workers");

    cr_assert_eq(ct_test_count(events, "\ndropped "), 0);
    ct_assert_contains(events, "\ncut ");

    /* For each thread: begins, ends, the sum of its counter, and steps back in time. */
    ct_test_write("lines.txt", events, strlen(events));
    ct_assert_text(ct_shell("tr -d '\",' <lines.txt | awk '"
                            "$1 == \"thread_name\" { name[$7] = $10; next }"
                            "{ back[$7] += $4 < last[$7]; last[$7] = $4; count[$7, $1]++ }"
                            "$1 == \"counter\" { sum[$7] += $19 }"
                            "END { for (t in name) print name[t], count[t, \"span_begin\"], "
                            "count[t, \"span_end\"], sum[t] + 0, back[t] }' | sort"),
                   "lttng_host 1 1 0 0\n"
                   "one 5000 5000 12502500 0\n"
                   "three 5000 5000 12502500 0\n"
                   "two 5000 5000 12502500 0\n");
}

Test(lttng, works_again_after_shutdown)
{
    const char *events = record(HOST "twice");

    cr_assert_eq(ct_test_count(events, "\ncounter "), 2);
    ct_assert_contains(events, "name = \"run\", type = integer, integer = 1,");
    ct_assert_contains(events, "name = \"run\", type = integer, integer = 2,");
}

Test(lttng, needs_no_session_daemon)
{
    struct ct_child *host = run_in_sandbox(
        "sandbox.sh", "kill $(cat /run/lttng/lttng-sessiond.pid)\n"
                      "while lttng -n list >/dev/null 2>&1; do sleep 0.01; done\n" HOST "workers");

    ct_assert_text(host->out, "");
    ct_assert_text(host->err, "");
}

Test(lttng, tells_a_late_session_the_names_of_threads)
{
    run_in_sandbox("sandbox.sh",
                   LOOP_STARTS("loop") SESSION("late", "") LOOP_ENDS "lttng -n destroy");

    const char *events = read_events("late");

    ct_assert_contains(events, ct_test_format("tid = %s, name = \"control\"\n",
                                              ct_shell("printf %%s $(cat pid)")));
    ct_assert_contains(events, "name = \"last\"\n");
    cr_assert_eq(ct_test_count(events, "\"early\""), 0);
}

Test(lttng, tells_a_second_session_the_names_of_threads)
{
    run_in_sandbox(
        "sandbox.sh",
        SESSION("first", "") LOOP_STARTS("loop")
            SESSION("second",
                    "--snapshot") "until babeltrace2 second 2>/dev/null | grep -q thread_name; do\n"
                                  "    rm -rf second; sleep 0.1; lttng -n snapshot record\n"
                                  "done\n" LOOP_ENDS);
    ct_assert_contains(read_events("second"), "name = \"control\"\n");
}

Test(lttng, lists_the_program_under_its_own_name)
{
    ct_assert_contains(
        run_in_sandbox("sandbox.sh", LOOP_STARTS("loop") "lttng -n list -u\n" LOOP_ENDS)->out,
        "lttng_host");
}

Test(lttng, stamps_events_on_the_clock_of_their_time_field)
{
    record(HOST "twice");
    ct_assert_text(ct_shell("babeltrace2 --clock-cycles --no-delta trace | grep :counter: | "
                            "sed -E 's/^.0*([0-9]+).* time = ([0-9]+).*/\\1 \\2/' | "
                            "awk '{ print ($1 > $2 && $1 - $2 < 60e9) }'"),
                   "1\n1\n");
}
