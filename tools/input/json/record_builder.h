/* Builds a record from the name, source location and arguments of an element. */
#pragma once

#include "input/json/trace.h"
#include "stream/kinds.h"
#include "stream/site.h"

struct ct_json_builder {
    struct ct_json_trace *trace;
    struct ct_json_element *element;
    struct ct_json_record record;
    const void *text;              /* `record.length` bytes, copied when the record is submitted */
    uint64_t words[CT_FIELDS_MAX]; /* room for `text`, if that is a payload */
    struct ct_site source;         /* set by ct_json_extract_source() */
    bool sites_ran_out;
    /* The rest is private. */
    struct ct_buffer packed;
    bool sites_are_scarce;
    uint32_t site_cache[1024];
};

/* Moves the arguments "file", "line" and "function" to `source`, and sets its category. */
void ct_json_extract_source(struct ct_json_builder *builder);

/* Sets the record's site from `source` and this name. */
void ct_json_set_site(struct ct_json_builder *builder, const char *name);

/* Names a span or instant after the element: by its site if possible, or else by its text. */
void ct_json_set_name(struct ct_json_builder *builder);

static inline void ct_json_set_text(struct ct_json_builder *builder, const void *text,
                                    size_t length)
{
    builder->text = text;
    builder->record.length = (uint16_t)length;
}

/* Adds the record to the trace; if `with_args`, with the arguments that the element has left. */
void ct_json_submit(struct ct_json_builder *builder, bool with_args);

/* Completes the record of an instant, which may stand for an event of ours, and submits it. */
void ct_json_submit_instant(struct ct_json_builder *builder);
