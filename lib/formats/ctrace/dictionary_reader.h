/* The definitions of one block, read and checked. A zeroed struct has none. */
#ifndef CT_FORMATS_CTRACE_DICTIONARY_READER_H
#define CT_FORMATS_CTRACE_DICTIONARY_READER_H

#include "formats/ctrace/format.h"
#include "formats/ctrace/varint.h"
#include "stream/sink.h"

/* Later times are read as this, so that sums of them stay clear of overflow. */
#define CT_TIME_MAX ((uint64_t)INT64_MAX - CT_DEPTH_MAX)

/* Where a block belongs. */
struct ct_block_position {
    struct ct_window window;
    uint64_t number;        /* in the window, from 0 */
    uint64_t events_before; /* in the window, without CT_PROGRESS */
    uint64_t stop_time;
    bool last;
};

struct ct_shape {
    uint64_t previous; /* its last number */
    uint32_t site;
    uint8_t kind; /* CT_NO_KIND for one that a later release added */
    uint8_t flags;
    uint8_t form;
    bool has_value; /* if not, what is stored is skipped */
};

/* How a track stood when the block began. */
struct ct_saved_track {
    uint64_t time;
    uint32_t number;
    uint32_t info; /* an index of `tracks` */
    uint32_t depth;
    uint32_t first_span; /* its outermost spans, in `spans` */
    uint32_t span_count;
};

#define CT_LIST_OF(type)                                                                           \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

struct ct_dictionary {
    struct ct_block_position position;
    CT_LIST_OF(struct ct_process) processes;
    CT_LIST_OF(struct ct_track) tracks;
    CT_LIST_OF(uint32_t) sites;
    CT_LIST_OF(struct ct_shape) shapes;
    CT_LIST_OF(struct ct_saved_track) saved_tracks;
    CT_LIST_OF(struct ct_event) spans; /* their text stays in the column */
};

/* False if the column is malformed, or memory is short. */
bool ct_dictionary_read(struct ct_dictionary *dictionary, struct ct_byte_reader column);
void ct_dictionary_free(struct ct_dictionary *dictionary);

/* Makes the next string the event's text. */
static inline void ct_read_event_text(struct ct_byte_reader *in, struct ct_event *event)
{
    struct ct_byte_reader text = ct_read_bytes(in, ct_read_below(in, CT_TEXT_MAX + 1));

    event->length = (uint16_t)ct_bytes_left(&text);
    event->value.text = event->length ? (const char *)text.at : "";
}

#endif
