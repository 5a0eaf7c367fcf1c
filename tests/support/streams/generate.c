#include "support/streams/generate.h"

#include <stdlib.h>

#include "base/text.h"
#include "formats/ctrace/ctrace.h"
#include "stream/kinds.h"
#include "stream/site.h"
#include "stream/stream_builder.h"
#include "support/test.h"

#define TRACKS 6
#define SITES 300

struct generator {
    struct ct_prng random;
    uint64_t now;
    uint32_t tracks[TRACKS], sites[SITES];
    int32_t next_tid;
    struct ct_process processes[2];
    char text[CT_TEXT_MAX];
    struct ct_stream_builder builder;
};

static uint64_t below(struct generator *generator, uint64_t limit)
{
    return ct_prng_below(&generator->random, limit);
}

/* A random number of random magnitude. */
static uint64_t any_number(struct generator *generator)
{
    uint64_t bits = ct_prng_next(&generator->random);

    return bits >> below(generator, 64);
}

static void add_track(struct generator *generator, size_t slot)
{
    struct ct_track info = {.process = generator->processes[slot % 2],
                            .tid = generator->next_tid++};

    info.kind = slot < CT_TRACK_KIND_COUNT ? (uint32_t)slot : CT_THREAD_TRACK;
    ct_text_set(info.name, sizeof info.name, ct_test_format("track %d", info.tid));
    generator->tracks[slot] =
        ct_stream_builder_add_track(&generator->builder, &info, generator->now);
}

static void set_text(struct generator *generator, struct ct_event *event)
{
    event->length = (uint16_t)(below(generator, 200) ? below(generator, 24) : CT_TEXT_MAX);
    event->value.text = generator->text + below(generator, CT_TEXT_MAX - event->length + 1);
}

static void set_value(struct generator *generator, struct ct_event *event, const uint8_t flags[4])
{
    event->flags = flags[below(generator, 4)];
    if (event->flags == CT_TEXT)
        set_text(generator, event);
    else if (event->flags || event->kind == CT_ARG || event->kind == CT_COUNTER)
        event->value.id = event->flags == CT_UNSIGNED ? any_number(generator) | 1ULL << 63
                                                      : any_number(generator);
}

static void put_other_kind(struct generator *generator, struct ct_event *event)
{
    static const uint8_t kinds[] = {CT_ARG,        CT_COUNTER,   CT_INSTANT,  CT_FRAME,
                                    CT_FLOW_BEGIN, CT_FLOW_STEP, CT_FLOW_END, CT_LOG,
                                    CT_DROPPED,    CT_OVERRUN,   CT_SNAPSHOT};
    struct ct_overrun words = {below(generator, 4), 1000, 2000, 300, 0, UINT64_MAX};

    event->kind = kinds[below(generator, CT_COUNT(kinds))];
    if (event->kind == CT_ARG) {
        set_value(generator, event, (uint8_t[]){0, CT_REAL, CT_UNSIGNED, CT_TEXT});
    } else if (event->kind == CT_COUNTER) {
        set_value(generator, event, (uint8_t[]){0, 0, CT_REAL, CT_UNSIGNED});
    } else if (event->kind == CT_INSTANT) {
        set_value(generator, event, (uint8_t[]){0, 0, 0, CT_TEXT});
    } else if (ct_event_is(event, CT_FLOW_MARKER)) {
        event->value.id = below(generator, 4) << 62;
    } else if (event->kind == CT_LOG || event->kind == CT_SNAPSHOT) {
        event->flags = event->kind == CT_LOG ? (uint8_t)below(generator, CT_LEVEL_COUNT) : 0;
        set_text(generator, event);
    } else if (event->kind != CT_FRAME) {
        event->value.payload = &words;
        event->length = event->kind == CT_DROPPED ? sizeof(struct ct_loss) : sizeof words;
    }
    ct_stream_builder_put(&generator->builder, event);
}

static void put_event(struct generator *generator, size_t slot, uint64_t lag)
{
    struct ct_event event = ct_event_at(CT_BEGIN, generator->tracks[slot], generator->now);
    uint64_t choice = below(generator, 100);

    if (below(generator, 4))
        event.site = generator->sites[below(generator, 5)];
    else
        event.site = generator->sites[below(generator, SITES)];
    if (slot == CT_RANGE_LANE)
        event.thread = generator->tracks[0];
    else if (choice < 70)
        event.time -= lag; /* runs of spans lag behind other tracks */
    if (choice < 5)
        set_value(generator, &event, (uint8_t[]){CT_TEXT, CT_BUDGET, CT_ID, CT_TEXT});
    else if (choice >= 34)
        event.kind = CT_END;
    if (choice < 70)
        ct_stream_builder_put(&generator->builder, &event);
    else
        put_other_kind(generator, &event);
}

static void put_run(struct generator *generator)
{
    size_t slot = below(generator, TRACKS);
    uint64_t lag = below(generator, 1000);

    for (int i = 0; i < 10; i++) {
        generator->now += any_number(generator) % 100000;
        put_event(generator, slot, lag);
    }
    if (below(generator, 10) == 0)
        *ct_batch_next(&generator->builder.batch) =
            ct_event_at(CT_PROGRESS, 0, generator->now - 1000);
    if (below(generator, 50) == 0)
        ct_stream_builder_rename(&generator->builder, generator->tracks[slot],
                                 below(generator, 2) ? "" : "renamed");
    if (below(generator, 50) == 0) {
        ct_stream_builder_end_track(&generator->builder, generator->tracks[slot], generator->now);
        generator->now += CT_DEPTH_MAX;
        add_track(generator, slot);
    }
}

const struct ct_recorded_window *ct_generate_stream(uint64_t seed, size_t count)
{
    struct generator *generator = ct_test_keep(calloc(1, sizeof *generator));
    struct ct_recording *recording = ct_recording_new();
    struct ct_window window = {1000000 + seed, {seed + 1, -5, {1, 2, 3}, 40, "first", "host"}};

    generator->random.state = seed;
    generator->now = window.time + 1000;
    generator->next_tid = 100;
    generator->processes[0] = window.process;
    generator->processes[1] =
        (struct ct_process){UINT64_MAX, INT64_MAX, {[15] = 9}, 41, "second", ""};
    for (size_t i = 0; i < sizeof generator->text; i++)
        generator->text[i] = (char)below(generator, 256);
    for (uint32_t i = 1; i < SITES; i++)
        generator->sites[i] = ct_site_intern(&(struct ct_site){
            ct_test_format("site %u", i / 2), i % 3 ? "" : "io", "loop.c", "run", i, 0});
    ct_sink_start(&recording->sink, &window, NULL);
    ct_stream_builder_reset(&generator->builder, &recording->sink);
    for (size_t slot = 0; slot < TRACKS; slot++)
        add_track(generator, slot);
    while (recording->windows[0].count + generator->builder.batch.count < count)
        put_run(generator);
    ct_stream_state_cut(&generator->builder.state, generator->now, &generator->builder.batch);
    ct_batch_send(&generator->builder.batch, NULL);
    ct_sink_stop(&recording->sink, generator->now + 1, NULL);
    ct_stream_builder_free(&generator->builder);
    return &recording->windows[0];
}

const char *ct_window_save_as(struct ct_sink *(*new_sink)(struct ct_file *),
                              const struct ct_recorded_window *recorded, const char *name,
                              size_t step, size_t *size)
{
    struct ct_error error;
    struct ct_file *file;

    cr_assert_eq(ct_file_new(&file, ct_test_path(name), &error), 0);

    struct ct_sink *sink = new_sink(file);

    ct_window_write(recorded, sink, step);
    ct_sink_close(sink);

    const char *bytes = ct_test_read(file->path, size);

    ct_file_free(file);
    return bytes;
}

const char *ct_window_save(const struct ct_recorded_window *recorded, const char *name, size_t step,
                           size_t *size)
{
    return ct_window_save_as(ct_ctrace_sink, recorded, name, step, size);
}
