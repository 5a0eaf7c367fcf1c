/*
 * Parses and checks a chunk's definitions column, giving the dictionary that its events refer to. A
 * zeroed dictionary is empty.
 */
#pragma once

#include "chunk/format.h"
#include "chunk/varint.h"

/* Later times are clamped to this, so that adding to a time cannot overflow. */
#define CT_TIME_MAX ((uint64_t)INT64_MAX - CT_DEPTH_MAX)

/* What many events have in common. */
struct ct_shape {
    uint64_t previous; /* the value of its last event */
    uint32_t site;
    uint8_t kind; /* CT_NO_KIND for one that a later release added */
    uint8_t flags;
    uint8_t form;   /* an enum ct_value_type: how the value is stored */
    bool has_value; /* false if this release expects no value; a stored one is skipped */
};

/* A state record: a track and its open spans, as they were when the chunk began. */
struct ct_saved_track {
    uint64_t time;
    uint32_t number;
    uint32_t info; /* an index into `tracks` */
    uint32_t depth;
    uint32_t first_span; /* an index into `spans` */
    uint32_t span_count; /* the outermost ones; may be fewer than `depth` */
};

#define CT_LIST_OF(type)                                                                           \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

struct ct_dictionary {
    struct ct_process process; /* that of the chunk's window */
    uint64_t start_time;       /* at which the chunk's clock starts */
    bool is_version_1;         /* of .ctrace, in which a chunk holds the next */
    struct ct_block_position position;
    CT_LIST_OF(struct ct_process) processes;
    CT_LIST_OF(struct ct_track) tracks;
    CT_LIST_OF(uint32_t) sites; /* their numbers in site.h */
    CT_LIST_OF(struct ct_shape) shapes;
    CT_LIST_OF(struct ct_saved_track) saved_tracks;
    CT_LIST_OF(struct ct_event) spans; /* begins, whose text points into the column */
};

/* Replaces the dictionary's contents. False if the column is malformed, or memory is short. */
bool ct_dictionary_read(struct ct_dictionary *dictionary, struct ct_byte_reader column);
void ct_dictionary_free(struct ct_dictionary *dictionary);

/* Reads what both versions of .ctrace have of a block's position, after the process. */
void ct_read_window_fields(struct ct_byte_reader *in, struct ct_block_position *position);

/* Reads a string as the event's text, without copying it. */
static inline void ct_read_event_text(struct ct_byte_reader *in, struct ct_event *event)
{
    struct ct_byte_reader text = ct_read_bytes(in, ct_read_below(in, CT_TEXT_MAX + 1));

    event->length = (uint16_t)ct_bytes_left(&text);
    event->value.text = event->length ? (const char *)text.at : "";
}
