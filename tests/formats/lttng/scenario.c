/* A real program's trace, with every kind of event. */
#include "formats/lttng/fixture.h"

/* Puts events in time order, with names for the ids of threads and lanes, and without times. */
#define TIDY                                                                                       \
    "grep -v 'still_open = 1' lines.txt | sort -s -n -k 4,4 | awk -F ', ' '"                       \
    "NR == FNR { if (/^thread_name/) name[substr($2, 7)] = substr($3, 8); next }"                  \
    "/^thread_name/ { next }"                                                                      \
    "{ line = substr($1, 1, index($1, \" \")) name[substr($2, 7)];"                                \
    "  for (i = 3; i <= NF; i++)"                                                                  \
    "    if ($i ~ /^lane = [1-9]/) line = line \" on \" name[substr($i, 8)];"                      \
    "    else if ($i !~ /^(lane|elapsed_ns|line) =|^(uinteger|.*_ns|page_faults) = 0$|= \"\"$/)"   \
    "      line = line \", \" $i;"                                                                 \
    "  print line }' lines.txt - | tr -d '\"'"

static const char *tick(int number)
{
    return ct_test_format("frame main, name = loop\n"
                          "span_begin main, name = tick\n"
                          "arg main, name = number, type = integer, integer = %d, real = %d\n"
                          "span_begin main, name = sense\n"
                          "span_end main, name = sense\n"
                          "span_begin main, name = act\n"
                          "span_end main, name = act\n"
                          "counter main, name = count, type = integer, integer = %d, real = %d\n"
                          "counter main, name = level, type = real, integer = 0, real = %d.1\n"
                          "span_end main, name = tick\n",
                          number, number, number - 1, number - 1, number);
}

static const char after_ticks[] =
    "span_begin main, name = details\n"
    "arg main, name = ratio, type = real, integer = 0, real = 0.25\n"
    "arg main, name = who, type = text, integer = 0, real = 0, text = café\n"
    "arg main, name = huge, type = uinteger, integer = 0, uinteger = 18446744073709551615, "
    "real = 1.84467e+19\n"
    "counter main, name = big, type = integer, integer = 9007199254740993, real = 9.0072e+15\n"
    "instant main, name = moment\n"
    "log main, name = %d of %u at %.2f, level = info, message = -3 of 4 at 0.50, "
    "file = tests/programs/scenario.c, function = details\n"
    "log main, name = motor %s stalled, level = error, message = motor left stalled, "
    "file = tests/programs/scenario.c, function = details\n"
    "span_begin main, name = joint 7\n"
    "span_end main, name = joint 7\n"
    "span_end main, name = details\n"
    "span_begin main, name = late\n"
    "budget main, name = late, budget_ns = 1000\n"
    "overrun main, name = late, budget_ns = 1000, still_open = 0, has_cause = 0\n"
    "span_end main, name = late\n"
    "async_begin main on ranges 1, name = upload, id = 0x1\n"
    "async_begin main on ranges 2, name = download, id = 0x2\n"
    "fiber_enter main, name = fiber, id = 0x2A\n"
    "fiber_span_begin main on fiber 1, name = job\n"
    "fiber_leave main, name = fiber, id = 0x2A\n"
    "flow_begin main, name = send, id = 0x8000000000000007\n"
    "span_begin worker, name = work\n"
    "flow_step worker, name = receive, id = 0x8000000000000007\n"
    "async_end worker on ranges 1, name = upload, id = 0x1\n"
    "span_end worker, name = work\n"
    "fiber_enter worker, name = fiber, id = 0x2A\n"
    "instant worker on fiber 1, name = resumed\n"
    "fiber_span_end worker on fiber 1, name = job\n"
    "fiber_leave worker, name = fiber, id = 0x2A\n"
    "flow_end main, name = done, id = 0x8000000000000007\n"
    "async_end main on ranges 2, name = download, id = 0x2\n"
    "snapshot main, name = cactus_trace.snapshot, reason = the end\n"
    "span_begin main, name = unfinished\n"
    "span_end main, name = unfinished\n"
    "cut main, name = unfinished\n";

Test(lttng, records_the_scenario)
{
    const char *events = record("\"$PROGRAMS\"/scenario");

    ct_test_write("lines.txt", events, strlen(events));
    ct_assert_text(ct_shell("%s", TIDY),
                   ct_test_format("%s%s%s%s", tick(0), tick(1), tick(2), after_ticks));
}
