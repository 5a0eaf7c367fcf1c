#include "support/streams/invent.h"

#include <stdlib.h>

#include "base/text.h"
#include "formats/ctrace/ctrace.h"
#include "stream/kinds.h"
#include "stream/site.h"
#include "stream/stream_builder.h"
#include "support/test.h"

#define TRACKS 6
#define SITES 300

struct inventor {
    struct ct_prng random;
    uint64_t now;
    uint32_t tracks[TRACKS], sites[SITES];
    int32_t next_tid;
    struct ct_process processes[2];
    char text[CT_TEXT_MAX];
    struct ct_stream_builder timeline;
};

static uint64_t below(struct inventor *it, uint64_t limit)
{
    return ct_prng_below(&it->random, limit);
}

/* Of any magnitude. */
static uint64_t any_number(struct inventor *it)
{
    uint64_t bits = ct_prng_next(&it->random);

    return bits >> below(it, 64);
}

static void add_track(struct inventor *it, size_t slot)
{
    struct ct_track info = {.process = it->processes[slot % 2], .tid = it->next_tid++};

    info.kind = slot < CT_TRACK_KIND_COUNT ? (uint32_t)slot : CT_THREAD_TRACK;
    ct_text_set(info.name, sizeof info.name, ct_test_format("track %d", info.tid));
    it->tracks[slot] = ct_stream_builder_add_track(&it->timeline, &info, it->now);
}

static void set_text(struct inventor *it, struct ct_event *event)
{
    event->length = (uint16_t)(below(it, 200) ? below(it, 24) : CT_TEXT_MAX);
    event->value.text = it->text + below(it, CT_TEXT_MAX - event->length + 1);
}

static void set_value(struct inventor *it, struct ct_event *event, const uint8_t flags[4])
{
    event->flags = flags[below(it, 4)];
    if (event->flags == CT_TEXT)
        set_text(it, event);
    else if (event->flags || event->kind == CT_ARG || event->kind == CT_COUNTER)
        event->value.id =
            event->flags == CT_UNSIGNED ? any_number(it) | 1ULL << 63 : any_number(it);
}

static void put_rare(struct inventor *it, struct ct_event *event)
{
    static const uint8_t kinds[] = {CT_ARG,        CT_COUNTER,   CT_INSTANT,  CT_FRAME,
                                    CT_FLOW_BEGIN, CT_FLOW_STEP, CT_FLOW_END, CT_LOG,
                                    CT_DROPPED,    CT_OVERRUN,   CT_SNAPSHOT};
    struct ct_overrun words = {below(it, 4), 1000, 2000, 300, 0, UINT64_MAX};

    event->kind = kinds[below(it, CT_COUNT(kinds))];
    if (event->kind == CT_ARG) {
        set_value(it, event, (uint8_t[]){0, CT_REAL, CT_UNSIGNED, CT_TEXT});
    } else if (event->kind == CT_COUNTER) {
        set_value(it, event, (uint8_t[]){0, 0, CT_REAL, CT_UNSIGNED});
    } else if (event->kind == CT_INSTANT) {
        set_value(it, event, (uint8_t[]){0, 0, 0, CT_TEXT});
    } else if (ct_event_is(event, CT_FLOW_MARKER)) {
        event->value.id = below(it, 4) << 62;
    } else if (event->kind == CT_LOG || event->kind == CT_SNAPSHOT) {
        event->flags = event->kind == CT_LOG ? (uint8_t)below(it, CT_LEVEL_COUNT) : 0;
        set_text(it, event);
    } else if (event->kind != CT_FRAME) {
        event->value.payload = &words;
        event->length = event->kind == CT_DROPPED ? sizeof(struct ct_loss) : sizeof words;
    }
    ct_stream_builder_put(&it->timeline, event);
}

static void put_event(struct inventor *it, size_t slot, uint64_t lag)
{
    struct ct_event event = ct_event_at(CT_BEGIN, it->tracks[slot], it->now);
    uint64_t choice = below(it, 100);

    if (below(it, 4))
        event.site = it->sites[below(it, 5)];
    else
        event.site = it->sites[below(it, SITES)];
    if (slot == CT_RANGE_LANE)
        event.thread = it->tracks[0];
    else if (choice < 70)
        event.time -= lag; /* runs of spans lag behind other tracks */
    if (choice < 5)
        set_value(it, &event, (uint8_t[]){CT_TEXT, CT_BUDGET, CT_ID, CT_TEXT});
    else if (choice >= 34)
        event.kind = CT_END;
    if (choice < 70)
        ct_stream_builder_put(&it->timeline, &event);
    else
        put_rare(it, &event);
}

static void put_run(struct inventor *it)
{
    size_t slot = below(it, TRACKS);
    uint64_t lag = below(it, 1000);

    for (int i = 0; i < 10; i++) {
        it->now += any_number(it) % 100000;
        put_event(it, slot, lag);
    }
    if (below(it, 10) == 0)
        *ct_batch_next(&it->timeline.batch) = ct_event_at(CT_PROGRESS, 0, it->now - 1000);
    if (below(it, 50) == 0)
        ct_stream_builder_rename(&it->timeline, it->tracks[slot], below(it, 2) ? "" : "renamed");
    if (below(it, 50) == 0) {
        ct_stream_builder_end_track(&it->timeline, it->tracks[slot], it->now);
        it->now += CT_DEPTH_MAX;
        add_track(it, slot);
    }
}

const struct ct_recorded_window *ct_generate_stream(uint64_t seed, size_t count)
{
    struct inventor *it = ct_test_keep(calloc(1, sizeof *it));
    struct ct_recording *recording = ct_recording_new();
    struct ct_window window = {1000000 + seed, {seed + 1, -5, {1, 2, 3}, 40, "first", "host"}};

    it->random.state = seed;
    it->now = window.time + 1000;
    it->next_tid = 100;
    it->processes[0] = window.process;
    it->processes[1] = (struct ct_process){UINT64_MAX, INT64_MAX, {[15] = 9}, 41, "second", ""};
    for (size_t i = 0; i < sizeof it->text; i++)
        it->text[i] = (char)below(it, 256);
    for (uint32_t i = 1; i < SITES; i++)
        it->sites[i] = ct_site_intern(&(struct ct_site){ct_test_format("site %u", i / 2),
                                                        i % 3 ? "" : "io", "loop.c", "run", i, 0});
    ct_sink_start(&recording->sink, &window, NULL);
    ct_stream_builder_reset(&it->timeline, &recording->sink);
    for (size_t slot = 0; slot < TRACKS; slot++)
        add_track(it, slot);
    while (recording->windows[0].count + it->timeline.batch.count < count)
        put_run(it);
    ct_stream_state_cut(&it->timeline.scene, it->now, &it->timeline.batch);
    ct_batch_send(&it->timeline.batch, NULL);
    ct_sink_stop(&recording->sink, it->now + 1, NULL);
    ct_stream_builder_free(&it->timeline);
    return &recording->windows[0];
}

const char *ct_window_save(const struct ct_recorded_window *take, const char *name, size_t step,
                           size_t *size)
{
    struct ct_error error;
    struct ct_file *file;

    cr_assert_eq(ct_file_new(&file, ct_test_path(name), &error), 0);

    struct ct_sink *sink = ct_ctrace_sink(file);

    ct_window_play(take, sink, step);
    ct_sink_close(sink);

    const char *bytes = ct_test_read(file->path, size);

    ct_file_free(file);
    return bytes;
}
