/* Tests that an analysis's memory stays bounded and is all freed, and that no count is lost. */
#include <stdio.h>

#include "analysis/analyse.h"
#include "base/alloc.h"
#include "stream/site.h"
#include "support/streams/generate.h"
#include "support/test.h"

struct feed {
    struct ct_analysis *analysis;
    struct ct_error error;
    uint64_t time;
    int failure;
};

static void put(struct feed *feed, struct ct_event event)
{
    event.time = ++feed->time;
    feed->failure |= ct_sink_write(&feed->analysis->sink, &event, 1, &feed->error);
}

static void start(struct feed *feed, const struct ct_analysis_options *options)
{
    *feed = (struct feed){.analysis = ct_analysis_new(options)};
    cr_assert_eq(ct_sink_start(&feed->analysis->sink, &(struct ct_window){0}, &feed->error), 0);
    put(feed, ct_event_with(CT_TRACK, 0, 0, &(struct ct_track){.tid = 1}, sizeof(struct ct_track)));
    put(feed, (struct ct_event){.kind = CT_BEGIN, .site = ct_site_named("main")});
}

static void put_named(struct feed *feed, const char *name)
{
    struct ct_event begin = ct_event_with(CT_BEGIN, 0, 0, name, strlen(name));

    begin.flags = CT_TEXT;
    put(feed, begin);
    put(feed, (struct ct_event){.kind = CT_END});
}

Test(analysis_memory, stays_flat_with_a_million_names_and_loses_no_count)
{
    struct ct_strview pinned = ct_strview("request 999999");
    struct feed feed;
    size_t early = 0;
    uint64_t total = 0;

    start(&feed, &(struct ct_analysis_options){.pinned = &pinned, .pinned_count = 1});
    for (int i = 0; i < 1000000; i++) {
        char name[32];

        snprintf(name, sizeof name, "request %d", i);
        put_named(&feed, name);
        early = i == 100000 ? ct_heap_in_use() : early;
    }
    put(&feed, (struct ct_event){.kind = CT_BEGIN, .site = ct_site_named("late")});
    put(&feed, (struct ct_event){.kind = CT_END});
    cr_assert_eq(feed.failure, 0);
    cr_assert_lt(ct_heap_in_use(), early + 64 * CT_KIB);
    cr_assert_lt(early, 32 * CT_MIB);

    const struct ct_series_map *spans = &feed.analysis->series[CT_SERIES_SPAN];

    for (size_t i = 0; i < spans->count; i++)
        total += spans->all[i]->values.count;
    cr_assert_eq(total, 1000001);
    cr_assert_eq(spans->other->values.count, 1000000 - CT_NAMES_MAX - 1);
    cr_assert_eq(ct_series_map_find(spans, pinned, 0)->values.count, 1);
    cr_assert_eq(ct_series_map_find(spans, ct_strview("late"), 0)->values.count, 1);
    ct_analysis_free(feed.analysis);
}

Test(analysis_memory, stays_flat_over_a_long_trace_whose_flows_never_end)
{
    uint32_t tick = ct_site_named("tick"), job = ct_site_named("job");
    struct feed feed;
    size_t early = 0;

    start(&feed, &(struct ct_analysis_options){0});
    for (uint64_t i = 0; i < 600000; i++) {
        put(&feed, (struct ct_event){.kind = CT_BEGIN, .site = tick});
        put(&feed, (struct ct_event){.kind = CT_FLOW_BEGIN, .site = job, .value.id = i});
        feed.time += i; /* each is a new worst */
        put(&feed, (struct ct_event){.kind = CT_END});
        early = i == 300000 ? ct_heap_in_use() : early;
    }
    cr_assert_eq(feed.failure, 0);
    cr_assert_eq(ct_heap_in_use(), early);
    cr_assert_eq(ct_sink_stop(&feed.analysis->sink, feed.time, &feed.error), 0);
    cr_assert_eq(feed.analysis->series[CT_SERIES_FLOW].all[0]->flow.unfinished, 600000);
    ct_analysis_free(feed.analysis);
}

Test(analysis_memory, every_span_of_a_random_stream_is_counted_once_and_all_is_freed)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        const struct ct_recorded_window *window = ct_generate_stream(seed, 3000);
        struct ct_analysis *first = ct_analysis_new(&(struct ct_analysis_options){0});

        /* The names in a miss are interned, and so are allocated once and never freed. */
        ct_window_write(window, &first->sink, 100);
        ct_analysis_free(first);

        size_t before = ct_heap_in_use();
        struct ct_analysis *analysis = ct_analysis_new(
            &(struct ct_analysis_options){.grouping = seed % 3, .extra_cases = seed % 4});
        uint64_t total = 0;

        ct_window_write(window, &analysis->sink, 100);
        for (size_t i = 0; i < analysis->series[CT_SERIES_SPAN].count; i++) {
            const struct ct_series *span = analysis->series[CT_SERIES_SPAN].all[i];

            total += span->values.count + span->span.cut;
            cr_assert_eq(span->worst.longest ? span->worst.longest->duration : 0, span->values.max);
        }
        for (size_t i = 0; i < analysis->series[CT_SERIES_OFF_CPU].count; i++)
            total += analysis->series[CT_SERIES_OFF_CPU].all[i]->values.count;
        cr_assert_gt(total, 0);
        cr_assert_eq(total, ct_window_count(window, CT_END, NULL));
        ct_analysis_free(analysis);
        cr_assert_eq(ct_heap_in_use(), before);
    }
}
