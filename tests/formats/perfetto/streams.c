/* Generated streams from two processes, whose tracks start and end at random. */
#include <inttypes.h>

#include "formats/perfetto/fixture.h"
#include "stream/flow_matcher.h"
#include "support/streams/generate.h"

/* Sums that change if anything is lost, moved in time, or put on another track. */
struct totals {
    uint64_t slices, starts, durations, pids;
    uint64_t counters, counter_times;
};

static struct totals totals_of(const struct ct_recorded_window *recorded)
{
    static int32_t pids[CT_TRACK_MAX];
    struct totals sum = {0};

    for (const struct ct_event *event = recorded->events;
         event < recorded->events + recorded->count; event++) {
        uint64_t time = event->time - recorded->window.time;

        if (event->kind == CT_TRACK) {
            pids[event->track] = ((const struct ct_track *)event->value.payload)->process.pid;
        } else if (event->kind == CT_COUNTER) {
            sum.counters++;
            sum.counter_times += time;
        } else if (event->kind == CT_END) {
            sum.durations += time;
        } else if (event->kind != CT_ARG && event->kind != CT_TRACK_END &&
                   event->kind != CT_PROGRESS) {
            sum.slices++;
            sum.starts += time;
            sum.durations -= event->kind == CT_BEGIN ? time : 0;
            sum.pids += (uint64_t)pids[event->track];
        }
    }
    return sum;
}

Test(perfetto, keeps_all_of_a_random_stream)
{
    /* These streams have events of equal time on a track, at which no branch can start. */
    ct_ended_flows_in_sinks = 0;
    for (uint64_t seed = 1; seed <= 3; seed++) {
        const struct ct_recorded_window *recorded = ct_generate_stream(seed, 5000);
        const char *name = ct_test_format("%" PRIu64 ".pftrace", seed);
        const char *since = ct_test_format("sum(ts - %" PRIu64 ")", recorded->window.time);
        struct totals sum = totals_of(recorded);

        cr_assert(sum.slices > 0 && sum.counters > 0);
        open_sink(name);
        ct_window_write(recorded, sink, 100);
        close_sink();

        const char *const *rows = ct_perfetto_query(
            name,
            CT_LIST(ct_test_format("select count(*), %s, sum(dur), sum(pid) from slice "
                                   "left join thread_track t on t.id = track_id "
                                   "left join thread using (utid) "
                                   "left join process_track p on p.id = track_id join process "
                                   "on process.upid = coalesce(thread.upid, p.upid)",
                                   since),
                    ct_test_format("select count(*), %s from counter", since)));

        ct_assert_text(rows[0], ct_test_format("%" PRIu64 "|%" PRIu64 "|%" PRIu64 "|%" PRIu64 "\n",
                                               sum.slices, sum.starts, sum.durations, sum.pids));
        ct_assert_text(
            rows[1], ct_test_format("%" PRIu64 "|%" PRIu64 "\n", sum.counters, sum.counter_times));
        assert_well_framed(name);
    }
}
