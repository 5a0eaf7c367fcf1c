/* What Babeltrace reads back of each kind of model event. */
#include "formats/lttng/fixture.h"
#include "stream/event.h"

#define REPLACED "\xEF\xBF\xBD"

/* In two parts, since C limits the length of a literal. */
static const char control_events[] =
    "thread_name time = 5000000000, tid = 101, name = \"control\"\n"
    "thread_name time = 5000000000, tid = 102, name = \"worker\"\n"
    "thread_name time = 5000000000, tid = 4194304, name = \"ranges 1\"\n"
    "thread_name time = 5000000000, tid = 4194305, name = \"fibers 1\"\n"
    "thread_name time = 5000000000, tid = 4194306, name = \"control off CPU\"\n"
    "span_begin time = 5000000100, tid = 101, name = \"tick\"\n"
    "budget time = 5000000100, tid = 101, lane = 0, name = \"tick\", budget_ns = 500\n"
    "arg time = 5000000100, tid = 101, lane = 0, name = \"count\", type = integer, integer = "
    "-9223372036854775808, uinteger = 0, real = -9.22337e+18, text = \"\"\n"
    "arg time = 5000000100, tid = 101, lane = 0, name = \"mask\", type = uinteger, integer = 0, "
    "uinteger = 18446744073709551615, real = 1.84467e+19, text = \"\"\n"
    "span_begin time = 5000000110, tid = 101, name = \"sense\"\n"
    "arg time = 5000000110, tid = 101, lane = 0, name = \"gain\", type = real, integer = 0, "
    "uinteger = 0, real = 0.25, text = \"\"\n"
    "span_end time = 5000000120, tid = 101, name = \"sense\"\n"
    "arg time = 5000000120, tid = 101, lane = 0, name = \"mode\", type = text, integer = 0, "
    "uinteger = 0, real = 0, text = \"fast\"\n"
    "span_begin time = 5000000120, tid = 101, name = \"joint 3\"\n"
    "span_end time = 5000000130, tid = 101, name = \"joint 3\"\n"
    "counter time = 5000000140, tid = 101, lane = 0, name = \"queue\", type = integer, integer = "
    "-7, uinteger = 0, real = -7\n"
    "counter time = 5000000150, tid = 101, lane = 0, name = \"error\", type = real, integer = 0, "
    "uinteger = 0, real = -1.5\n"
    "counter time = 5000000160, tid = 101, lane = 0, name = \"bytes\", type = uinteger, integer = "
    "0, uinteger = 18446744073709551615, real = 1.84467e+19\n"
    "counter time = 5000000170, tid = 101, lane = 0, name = \"ticks\", type = integer, integer = "
    "9007199254740993, uinteger = 0, real = 9.0072e+15\n"
    "instant time = 5000000180, tid = 101, lane = 0, name = \"contact\"\n"
    "instant time = 5000000190, tid = 101, lane = 0, name = \"limit 2\"\n"
    "frame time = 5000000200, tid = 101, lane = 0, name = \"loop\"\n"
    "log time = 5000000210, tid = 101, lane = 0, name = \"late by %d\", level = warn, message = "
    "\"late by 5\", file = \"robot.c\", line = 42, function = \"run\"\n"
    "flow_begin time = 5000000220, tid = 101, lane = 0, name = \"submit\", id = "
    "0x8000000000000000\n"
    "async_begin time = 5000000230, tid = 101, lane = 4194304, name = \"transfer\", id = 0x9\n"
    "fiber_enter time = 5000000240, tid = 101, lane = 0, name = \"planner\", id = 0xB\n"
    "fiber_span_begin time = 5000000250, tid = 101, lane = 4194305, name = \"search\"\n"
    "fiber_leave time = 5000000260, tid = 101, lane = 0, name = \"planner\", id = 0xB\n"
    "overrun time = 5000000800, tid = 101, lane = 0, name = \"tick\", budget_ns = 500, elapsed_ns "
    "= 700, still_open = 1, has_cause = 1, preempted_ns = 100, blocked_ns = 50, page_faults = 2\n"
    "snapshot time = 5000000810, tid = 101, lane = 0, name = \"cactus_trace.snapshot\", reason = "
    "\"too slow\"\n"
    "span_end time = 5000000900, tid = 101, name = \"tick\"\n";

static const char worker_events[] =
    "span_begin time = 5000000050, tid = 102, name = \"work\"\n"
    "cut time = 5000000050, tid = 102, lane = 0, name = \"work\"\n"
    "counter time = 5000000145, tid = 102, lane = 0, name = \"queue\", type = integer, integer = "
    "0, uinteger = 0, real = 0\n"
    "flow_step time = 5000000300, tid = 102, lane = 0, name = \"take\", id = 0x8000000000000000\n"
    "dropped time = 5000000310, tid = 102, lane = 0, name = \"cactus_trace.dropped\", spans = 3, "
    "events = 4\n"
    "flow_end time = 5000000320, tid = 102, lane = 0, name = \"done\", id = 0x8000000000000000\n"
    "async_end time = 5000000330, tid = 102, lane = 4194304, name = \"transfer\", id = 0x9\n"
    "fiber_enter time = 5000000340, tid = 102, lane = 0, name = \"planner\", id = 0xB\n"
    "log time = 5000000345, tid = 102, lane = 4194305, name = \"found\", level = debug, message = "
    "\"found\", file = \"robot.c\", line = 42, function = \"run\"\n"
    "fiber_span_end time = 5000000350, tid = 102, lane = 4194305, name = \"search\"\n"
    "fiber_leave time = 5000000360, tid = 102, lane = 0, name = \"planner\", id = 0xB\n"
    "off_cpu_begin time = 5000000400, tid = 101, lane = 4194306, name = \"preempted\"\n"
    "off_cpu_end time = 5000000500, tid = 101, lane = 4194306, name = \"preempted\"\n"
    "span_end time = 5000001000, tid = 102, name = \"work\"\n"
    "cut time = 5000001000, tid = 102, lane = 0, name = \"work\"\n";

Test(lttng, records_every_kind_of_event)
{
    ct_assert_text(record("\"$PROGRAMS\"/lttng_feed"),
                   ct_test_format("%s%s", control_events, worker_events));
}

Test(lttng, records_through_a_relay_daemon)
{
    run_in_sandbox("record.sh --relay relayed", "\"$PROGRAMS\"/lttng_feed");
    ct_assert_text(read_events("relayed"), ct_test_format("%s%s", control_events, worker_events));

    /* Only a relay files a trace under the name of the host and the session. */
    cr_assert_not_null(ct_test_glob("relayed/*/test-*/ust", NULL)[0]);
}

Test(lttng, writes_any_text_as_utf8)
{
    const char *events = record("\"$PROGRAMS\"/lttng_feed text");

    ct_assert_contains(events, "thread_name time = 1, tid = 7, name = \"a" REPLACED "\"\n"
                               "instant time = 2, tid = 7, lane = 0, name = \"a" REPLACED
                               "b" REPLACED "\\\"é\"\n"
                               "span_begin time = 3, tid = 7, name = \"site" REPLACED "\"\n"
                               "span_end time = 4, tid = 7, name = \"site" REPLACED "\"\n");
    cr_assert_eq(ct_test_count(events, REPLACED), 5 + CT_TEXT_MAX);
}

Test(lttng, lets_a_session_choose_events_by_their_fields)
{
    run_in_sandbox("sandbox.sh",
                   "lttng -n create -o trace\n"
                   "lttng -n enable-event -u cactus_trace:log --filter 'level >= 2'\n"
                   "lttng -n enable-event -u 'cactus_trace:span_*' --filter 'name == \"joint*\"'\n"
                   "lttng -n start; \"$PROGRAMS\"/lttng_feed; lttng -n destroy");
    read_events("trace");
    ct_assert_text(ct_shell("grep -o 'cactus_trace:[a-z_]*\\|name = \"[^\"]*\"' events.txt"),
                   "cactus_trace:span_begin\nname = \"joint 3\"\n"
                   "cactus_trace:span_end\nname = \"joint 3\"\n"
                   "cactus_trace:log\nname = \"late by %d\"\n");
}
