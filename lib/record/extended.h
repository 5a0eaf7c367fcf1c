/*
 * The extended record, which carries an event of any generic kind (see stream/kinds.h), so that a
 * new kind needs no record code and no decoder of its own. Its words are:
 *  - the site's address plus CT_IS_EXTENDED;
 *  - a header with the kind and the record's length, by which a reader skips an unknown kind;
 *  - a tick, if the kind has CT_TIMED;
 *  - the kind's payload words, or its text.
 */
#pragma once

#include "record/record_types.h"
#include "record/ring_text.h"

/*
 * Real-time safe. A kind with CT_GENERIC_SPAN begins a span, which CACTUS_TRACE_END ends.
 * `gate` is that of the caller's source file, or CACTUS_TRACE_GATE_SLOW_ for any category.
 * `site` may be NULL. `value` is ct_kinds[kind].words words, or a C string for CT_VALUE_TEXT.
 */
void ct_record_extended(uintptr_t gate, const struct cactus_trace_site_ *site, uint8_t kind,
                        const void *value);

/* The same for a payload of `count` words, which is at least as many as the kind's row says. */
void ct_record_words(uintptr_t gate, const struct cactus_trace_site_ *site, uint8_t kind,
                     const void *value, size_t count);

/* For CACTUS_TRACE_SPAN_AT. */
void ct_record_span_at(uintptr_t gate, const struct cactus_trace_site_ *site, uint64_t begin,
                       uint64_t end);

/* The low byte stays 0, so that find_cause() in markers.c never takes a header for a marker. */
static inline uint64_t ct_extended_header(uint8_t kind, size_t words)
{
    return (uint64_t)words << 32 | (uint64_t)kind << 8;
}

static inline uint8_t ct_extended_kind(const uint64_t *record)
{
    return (uint8_t)(record[1] >> 8);
}

/* Of the whole record. */
static inline size_t ct_extended_words(const uint64_t *record)
{
    return (size_t)(record[1] >> 32);
}

/* A run-time name follows the record that it names, and is published along with that. */
static inline size_t ct_run_time_name_words(uint64_t length_word)
{
    return 2 + ct_stored_text_words(length_word);
}

static inline uint64_t *ct_store_run_time_name(uint64_t *out, const char *name,
                                               uint64_t length_word)
{
    out[0] = CT_IS_EXTENDED;
    out[1] = ct_extended_header(CT_RUN_TIME_NAME, ct_run_time_name_words(length_word));
    return ct_store_text(out + 2, name, length_word);
}
