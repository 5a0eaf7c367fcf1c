/* Makes a record out of the parts of an element. */
#ifndef CT_INPUT_JSON_RECORD_BUILDER_H
#define CT_INPUT_JSON_RECORD_BUILDER_H

#include "input/json/trace.h"
#include "stream/kinds.h"
#include "stream/site.h"

#define CT_SITE_CACHE_SLOTS 1024

struct ct_record_builder {
    struct ct_json_trace *trace;
    struct ct_json_element *element;
    struct ct_json_record record;
    const void *text;      /* as long as the record says */
    struct ct_site source; /* of the element, once ct_record_extract_source() has looked */
    bool sites_ran_out;
    /* The rest is private. */
    struct ct_buffer packed;
    bool sites_are_scarce;
    uint32_t cache[CT_SITE_CACHE_SLOTS];
};

/* Removes an argument that has been turned into something else. */
void ct_json_remove_arg(struct ct_record_builder *builder, struct ct_json_arg *arg);

/* Moves the arguments "file", "line" and "function" to `source`, and sets its category. */
void ct_record_extract_source(struct ct_record_builder *builder);

uint32_t intern_site(struct ct_record_builder *builder, const struct ct_site *site);

/* Sets the record's site from `source` and this name. */
void ct_record_set_site(struct ct_record_builder *builder, const char *name);

/* The same with the element's name, for a span or instant: it may become the record's text. */
void ct_record_set_name(struct ct_record_builder *builder);

void ct_record_set_text(struct ct_record_builder *builder, const void *text, size_t length);

/* Sets the event's value, flags and length. */
void ct_json_to_arg(const struct ct_json_value *value, struct ct_event *event);

/* Gives the record to the sorter, with the arguments that are left if `with_args` is set. */
int ct_record_submit(struct ct_record_builder *builder, bool with_args, struct ct_error *error);

/* Makes the record of one of the instants that stand for our own kinds of event, if it is one. */
bool ct_json_read_library_instant(struct ct_record_builder *builder,
                                  uint64_t payload[CT_FIELDS_MAX]);

#endif
