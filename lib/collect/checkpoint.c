#include "collect/checkpoint.h"

#include "black_box/black_box.h"
#include "collect/fiber_table.h"
#include "collect/open_spans.h"

#define FIRST_SIZE (16 * CT_KIB)

struct ct_checkpoint_writer {
    struct ct_box_area areas[2]; /* used in turn, so that a kill leaves the last one whole */
    unsigned next;
    struct ct_buffer bytes;
    bool has_failed; /* memory ran out for this one */
};

int ct_checkpoint_writer_new(struct ct_checkpoint_writer **result, struct ct_error *error)
{
    struct ct_checkpoint_writer *writer = ct_alloc(sizeof *writer);
    int code = writer && ct_buffer_room(&writer->bytes, CT_KIB) ? 0 : CT_FAIL_MEMORY(error);

    for (size_t i = 0; code == 0 && i < CT_COUNT(writer->areas); i++)
        code = ct_box_area_allocate(&writer->areas[i], CT_EXTENT_CHECKPOINT, FIRST_SIZE, error);
    if (code)
        ct_checkpoint_writer_free(writer);
    *result = code ? NULL : writer;
    return code;
}

void ct_checkpoint_writer_free(struct ct_checkpoint_writer *writer)
{
    if (writer)
        ct_buffer_free(&writer->bytes);
    ct_free(writer);
}

/* Returns 1, for the caller's count. */
static uint32_t add(struct ct_checkpoint_writer *writer, const void *item, size_t size)
{
    writer->has_failed |= !ct_buffer_add(&writer->bytes, item, size);
    return 1;
}

static uint32_t add_rings(const struct ct_drain *drain)
{
    uint32_t count = 0;

    for (size_t i = 0; i < drain->reader_count; i++) {
        const struct ct_ring_reader *reader = drain->readers[i];
        const struct ct_saved_ring saved = {
            .address = (uintptr_t)reader->ring,
            .generation = reader->ring->generation,
            .flags = (reader->fiber_had_loss ? CT_SAVED_FIBER_HAD_LOSS : 0) |
                     (reader->knows_fibers ? CT_SAVED_KNOWS_FIBERS : 0),
            .at = (uintptr_t)reader->at,
            .thread = reader->thread,
            .track = reader->track,
            .fiber = reader->fiber,
            .full_reported = reader->full_reported,
            .nested_reported = reader->nested_reported,
        };

        count += add(drain->checkpoints, &saved, sizeof saved);
    }
    for (const struct ct_ring *ring = drain->finished; ring; ring = ring->next_finished) {
        const struct ct_saved_ring saved = {(uintptr_t)ring, ring->generation,
                                            .flags = CT_SAVED_FINISHED};

        count += add(drain->checkpoints, &saved, sizeof saved);
    }
    return count;
}

static uint32_t add_spans(const struct ct_drain *drain)
{
    uint32_t count = 0;

    for (size_t track = 0; track < drain->stack_count; track++) {
        for (size_t depth = 0; depth < drain->stacks[track].depth; depth++) {
            const struct ct_open_span *span = &drain->stacks[track].open[depth];
            const struct ct_saved_span saved = {span->caller, span->id, (uint16_t)track,
                                                span->flags};

            count += add(drain->checkpoints, &saved, sizeof saved);
        }
    }
    return count;
}

static uint32_t add_fibers(const struct ct_drain *drain)
{
    const struct ct_hash_table *live = &drain->fibers->live;
    uint32_t count = 0;

    for (const struct ct_fiber *fiber = ct_hash_table_oldest(live); fiber;
         fiber = ct_hash_table_newer(live, fiber)) {
        const struct ct_saved_fiber saved = {ct_hash_table_id(fiber), fiber->loss_count,
                                             fiber->track};

        count += add(drain->checkpoints, &saved, sizeof saved);
    }
    return count;
}

static bool make_room(struct ct_box_area *area, size_t needed)
{
    struct ct_box_area old = *area;
    size_t size = area->size;

    while (size < needed)
        size *= 2;
    if (size == old.size)
        return true;
    if (ct_box_area_allocate(area, CT_EXTENT_CHECKPOINT, size, CT_IGNORE_ERROR) != 0)
        return false;
    ct_box_area_free(&old);
    return true;
}

void ct_checkpoint_save(const struct ct_drain *drain)
{
    struct ct_checkpoint_writer *writer = drain->checkpoints;
    struct ct_box_area *area = &writer->areas[writer->next++ % CT_COUNT(writer->areas)];
    struct ct_checkpoint checkpoint = {
        .sequence = drain->fanout->sequence,
        .floor = drain->floor,
        .budgets_checked_until = drain->budgets_checked_until,
        .clock = drain->timebase.to,
        .rate = drain->timebase.rate,
        .opened_at_init = drain->opened_at_init,
    };

    writer->has_failed = false;
    writer->bytes.length = sizeof checkpoint;
    checkpoint.ring_count = add_rings(drain);
    checkpoint.span_count = add_spans(drain);
    checkpoint.fiber_count = add_fibers(drain);

    /* With no room for the arrays, recovery goes by the rings' tails, and cuts the open spans. */
    if (writer->has_failed || !make_room(area, writer->bytes.length)) {
        checkpoint.ring_count = checkpoint.span_count = checkpoint.fiber_count = 0;
        writer->bytes.length = sizeof checkpoint;
    }
    memcpy(writer->bytes.data, &checkpoint, sizeof checkpoint);
    if (ct_box_area_write(area, 0, writer->bytes.data, writer->bytes.length))
        ct_black_box_set_checkpoint(area, writer->bytes.length);
}
