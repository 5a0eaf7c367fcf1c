/* An event of a JSON file, packed for sorting: a header, its text, and then its arguments. */
#ifndef CT_INPUT_JSON_RECORD_H
#define CT_INPUT_JSON_RECORD_H

#include "base/buffer.h"
#include "base/compiler.h"
#include "stream/event.h"

enum ct_json_record_type {
    CT_RECORD_SPAN,       /* "X" */
    CT_RECORD_UNFINISHED, /* the same with no end: it lasts as long as it can */
    CT_RECORD_BEGIN,      /* "B", and "b" on one of our own lanes */
    CT_RECORD_END,
    CT_RECORD_POINT,       /* the model's event of the record's kind, as it is */
    CT_RECORD_RANGE_BEGIN, /* another tool's async events. The text is their scope, 8 bytes */
    CT_RECORD_RANGE_END,
    CT_RECORD_FLOW, /* "s", "t" or "f". The text is as above */
};

enum ct_json_record_cut {
    CT_CUT_AT_BEGIN = 1 << 0,
    CT_CUT_AT_END = 1 << 1,
};

struct ct_json_record {
    int64_t time;
    uint64_t extent; /* a span's duration plus 1, else 0: of equal times the largest comes first */
    uint64_t value;
    uint32_t size; /* with all that follows, a multiple of 8 */
    uint32_t site;
    uint32_t thread; /* in the file's table */
    uint16_t length; /* of the text */
    uint16_t depth;  /* of equal times and extents the lowest comes first, and then file order */
    uint8_t type;
    uint8_t kind;
    uint8_t flags;
    uint8_t cut; /* enum ct_json_record_cut */
};

struct ct_json_record_arg {
    uint64_t value;
    uint32_t site;
    uint16_t length; /* of the text after it */
    uint8_t flags;
};

#define CT_RECORD_PADDED(length) CT_ROUND_UP((size_t)(length), 8)

static inline const char *ct_record_text(const struct ct_json_record *record)
{
    return (const char *)(record + 1);
}

/* Where its arguments start, and stop. */
static inline const char *ct_record_args(const struct ct_json_record *record)
{
    return ct_record_text(record) + CT_RECORD_PADDED(record->length);
}

static inline const char *ct_record_end(const struct ct_json_record *record)
{
    return (const char *)record + record->size;
}

/* Adds to the record that `buffer` holds, with zeros up to a multiple of 8. */
static inline bool ct_record_append(struct ct_buffer *buffer, const void *data, size_t length)
{
    size_t padded = CT_RECORD_PADDED(length);
    char *room = length ? ct_buffer_room(buffer, padded) : NULL;

    if (room) {
        memset(room + padded - 8, 0, 8);
        memcpy(room, data, length);
        buffer->length += padded;
        ((struct ct_json_record *)(void *)buffer->data)->size = (uint32_t)buffer->length;
    }
    return room || length == 0;
}

#endif
