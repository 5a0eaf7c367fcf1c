/*
 * Writes a chunk's definitions column. Each process, site and shape is defined when an event of the
 * chunk first refers to it.
 */
#pragma once

#include "base/buffer.h"
#include "base/hash_table.h"
#include "chunk/format.h"
#include "chunk/varint.h"
#include "stream/stream_state.h"

struct ct_defined_site {
    uint32_t chunk;      /* the other fields are valid only if this equals the writer's `chunk` */
    uint32_t index;      /* among the chunk's sites, from 1; 0 for CT_NO_SITE */
    uint32_t begin_step; /* for a begin with no flags, or 0 */
    uint32_t last_step;  /* of its newest shape, or 0 */
};

struct ct_defined_shape {
    uint64_t previous;     /* the value of its last event */
    uint32_t sibling_step; /* of the same site's previous shape, or 0 */
    uint8_t kind, flags, form;
};

/* Zero it, and clear it before each chunk. */
struct ct_dictionary_writer {
    struct ct_buffer column;
    bool failed;    /* memory ran out in this chunk, so its definitions are incomplete */
    uint32_t chunk; /* counts up from 1, so that a new chunk need not clear `sites` */
    uint32_t records, process_count, track_count, site_count, shape_count;
    struct ct_defined_site *sites; /* by their number in site.h */
    size_t site_capacity;
    struct ct_defined_shape *shapes;
    size_t shape_capacity;
    struct ct_hash_table processes;
};

void ct_dictionary_writer_free(struct ct_dictionary_writer *writer);

void ct_dictionary_writer_clear(struct ct_dictionary_writer *writer);

/* The step for a CT_BEGIN of that site with no flags, or 0 if the chunk has none yet. */
CT_INLINE uint32_t ct_dictionary_writer_begin_step(const struct ct_dictionary_writer *writer,
                                                   uint32_t site)
{
    bool known = site < writer->site_capacity && writer->sites[site].chunk == writer->chunk;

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

        if (site->chunk == writer->chunk && site->last_step) {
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

/* Writes the record of the window's process, and of the time at which the chunk's clock starts. */
void ct_dictionary_writer_origin(struct ct_dictionary_writer *writer,
                                 const struct ct_process *process, uint64_t time);
