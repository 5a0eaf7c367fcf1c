/*
 * Writes a block's definitions column. Each process, site and shape is defined when an event of the
 * block first refers to it.
 */
#pragma once

#include "base/hash_table.h"
#include "formats/ctrace/format.h"
#include "formats/ctrace/varint.h"
#include "stream/stream_state.h"

/* The most bytes of definitions that one event and the window record can add. */
#define CT_DICTIONARY_SLACK (96 * CT_KIB)

struct ct_defined_site {
    uint32_t block;      /* the other fields are valid only if this equals the writer's `block` */
    uint32_t index;      /* among the block's sites, from 1; 0 for CT_NO_SITE */
    uint32_t begin_step; /* for a begin with no flags, or 0 */
    uint32_t last_step;  /* of its newest shape, or 0 */
};

struct ct_defined_shape {
    uint64_t previous;     /* the value of its last event */
    uint32_t sibling_step; /* of the same site's previous shape, or 0 */
    uint8_t kind, flags, form;
};

/* Set `start`, zero the rest, and clear it before each block. */
struct ct_dictionary_writer {
    uint8_t *start, *end; /* the column; the caller owns the memory */
    uint32_t block;       /* counts up from 1, so that a new block need not clear `sites` */
    uint32_t records, process_count, track_count, site_count, shape_count;
    struct ct_defined_site *sites; /* by their number in site.h */
    size_t site_capacity;
    struct ct_defined_shape *shapes;
    size_t shape_capacity;
    struct ct_hash_table processes;
};

void ct_dictionary_writer_free(struct ct_dictionary_writer *writer);

void ct_dictionary_writer_clear(struct ct_dictionary_writer *writer);

/* The step for a CT_BEGIN of that site with no flags, or 0 if the block has none yet. */
CT_INLINE uint32_t ct_dictionary_writer_begin_step(const struct ct_dictionary_writer *writer,
                                                   uint32_t site)
{
    bool known = site < writer->site_capacity && writer->sites[site].block == writer->block;

    return known ? writer->sites[site].begin_step : 0;
}

/* The slow path of ct_dictionary_writer_step(). */
uint32_t ct_dictionary_writer_find_step(struct ct_dictionary_writer *writer,
                                        const struct ct_event *event);

/* The step for the event's shape, which is defined if it is new. Returns 0 if memory is short. */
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

/* Writes a track record, and returns its index. */
uint32_t ct_dictionary_writer_track(struct ct_dictionary_writer *writer,
                                    const struct ct_track *info);

/* Writes a state record for the track, and records of its open spans. */
void ct_dictionary_writer_state(struct ct_dictionary_writer *writer, uint32_t number,
                                const struct ct_track_state *track);

void ct_dictionary_writer_window(struct ct_dictionary_writer *writer,
                                 const struct ct_block_position *position);
