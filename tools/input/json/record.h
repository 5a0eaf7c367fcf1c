/* An event of a JSON file, packed for sorting: a header, then its text, then its arguments. */
#pragma once

#include "base/buffer.h"
#include "base/compiler.h"
#include "cli/xalloc.h"
#include "stream/event.h"

enum ct_json_record_type {
    CT_JSON_SPAN,        /* "X": a complete span */
    CT_JSON_UNFINISHED,  /* a span with no end, which lasts as long as its parent */
    CT_JSON_BEGIN,       /* "B", or "b" on one of our own lanes */
    CT_JSON_END,         /* "E", or "e" likewise */
    CT_JSON_POINT,       /* an instant, a counter or the like: one event of the record's `kind` */
    CT_JSON_RANGE_BEGIN, /* another tool's "b" */
    CT_JSON_RANGE_END,   /* and its "e" */
    CT_JSON_FLOW,        /* "s", "t" or "f" */
};

enum ct_json_record_cut {
    CT_CUT_AT_BEGIN = 1 << 0,
    CT_CUT_AT_END = 1 << 1,
};

struct ct_json_record {
    int64_t time;
    uint64_t extent; /* a span's duration plus 1, UINT64_MAX if it is unfinished, else 0 */
    uint64_t value;  /* of an "E": ct_json_name_hash() of its name */
    uint32_t size;   /* with all that follows, a multiple of 8 */
    uint32_t site;
    uint32_t thread; /* its number in thread_table.h */
    uint32_t place;  /* of a "B" or "E": how many of them its thread has earlier in the file */
    uint16_t length; /* of the text */
    /* Orders records of one time and extent: for a paired span, how many "B" enclose it. */
    uint16_t depth;
    uint8_t type; /* enum ct_json_record_type */
    uint8_t kind; /* here and in `flags`, `site` and `value`: as in struct ct_event */
    uint8_t flags;
    uint8_t cut; /* enum ct_json_record_cut */
};

struct ct_json_record_arg {
    uint64_t value;
    uint32_t site;
    uint16_t length; /* of the text after it */
    uint8_t flags;
};

#define CT_JSON_PADDED(length) CT_ROUND_UP((size_t)(length), 8)

static inline const char *ct_json_record_text(const struct ct_json_record *record)
{
    return (const char *)(record + 1);
}

/* The text of a range's or flow's record is a hash of the scope in which its id is unique. */
static inline uint64_t ct_json_record_scope(const struct ct_json_record *record)
{
    return *(const uint64_t *)(const void *)(record + 1);
}

/* The arguments lie between this and ct_json_record_end(). */
static inline const char *ct_json_record_args(const struct ct_json_record *record)
{
    return ct_json_record_text(record) + CT_JSON_PADDED(record->length);
}

static inline const char *ct_json_record_end(const struct ct_json_record *record)
{
    return (const char *)record + record->size;
}

/* Appends to the record in `buffer`, with zeros up to a multiple of 8, and sets its size. */
static inline void ct_json_record_append(struct ct_buffer *buffer, const void *data, size_t length)
{
    size_t padded = CT_JSON_PADDED(length);

    if (length == 0)
        return;

    char *room = ct_allocated(ct_buffer_room(buffer, padded));
    memset(room + padded - 8, 0, 8);
    memcpy(room, data, length);
    buffer->length += padded;
    ((struct ct_json_record *)(void *)buffer->data)->size = (uint32_t)buffer->length;
}
