/* Writes the definitions of one block: whatever its events refer to, each when first needed. */
#ifndef CT_FORMATS_CTRACE_DICTIONARY_WRITER_H
#define CT_FORMATS_CTRACE_DICTIONARY_WRITER_H

#include "base/hash_table.h"
#include "formats/ctrace/dictionary_reader.h"
#include "stream/stream_state.h"

/* The most bytes that one event and the block's closing can add. */
#define CT_DICTIONARY_SLACK (96 * CT_KIB)

struct ct_defined_site {
    uint32_t block; /* the rest holds only if this is the writer's */
    uint32_t index;
    uint32_t begin_step; /* for a begin with no flags, or 0 */
    uint32_t last_step;  /* of its newest shape, or 0 */
};

struct ct_defined_shape {
    uint64_t previous;     /* its last number */
    uint32_t sibling_step; /* the site's shape before this one, or 0 */
    uint8_t kind, flags, form;
};

struct ct_dictionary_writer {
    uint8_t *start, *end; /* the column, whose memory is the caller's */
    uint32_t block;
    uint32_t records, process_count, track_count, site_count, shape_count;
    struct ct_defined_site *sites; /* by the model's number */
    size_t site_capacity;
    struct ct_defined_shape *shapes;
    size_t shape_capacity;
    struct ct_hash_table processes;
};

void ct_dictionary_writer_init(struct ct_dictionary_writer *writer, uint8_t *column);
void ct_dictionary_writer_free(struct ct_dictionary_writer *writer);

/* Forgets everything, for the next block. */
void ct_dictionary_writer_clear(struct ct_dictionary_writer *writer);

/* The step for a begin with no flags, or 0 if it has none yet. */
CT_INLINE uint32_t ct_dictionary_writer_begin_step(const struct ct_dictionary_writer *writer,
                                                   uint32_t site)
{
    bool known = site < writer->site_capacity && writer->sites[site].block == writer->block;

    return known ? writer->sites[site].begin_step : 0;
}

uint32_t ct_dictionary_writer_find_step(struct ct_dictionary_writer *writer,
                                        const struct ct_event *event);

/* The step that stands for such an event, or 0 if memory is short. */
CT_INLINE uint32_t ct_dictionary_writer_step(struct ct_dictionary_writer *writer,
                                             const struct ct_event *event)
{
    if (event->site < writer->site_capacity) {
        const struct ct_defined_site *site = &writer->sites[event->site];

        if (site->block == writer->block && site->last_step) {
            const struct ct_defined_shape *shape =
                &writer->shapes[site->last_step - CT_STEP_FIRST_SHAPE];

            if (shape->kind == event->kind && shape->flags == event->flags)
                return site->last_step;
        }
    }
    return ct_dictionary_writer_find_step(writer, event);
}

/* Defines it, and gives its index. */
uint32_t ct_dictionary_writer_track(struct ct_dictionary_writer *writer,
                                    const struct ct_track *info);

/* Says how the track stood when the block began. */
void ct_dictionary_writer_state(struct ct_dictionary_writer *writer, uint32_t number,
                                const struct ct_track_state *track);

void ct_dictionary_writer_window(struct ct_dictionary_writer *writer,
                                 const struct ct_block_position *position);

#endif
