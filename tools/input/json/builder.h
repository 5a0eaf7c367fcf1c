/* Makes a record out of the parts of an element. */
#ifndef CT_INPUT_JSON_BUILDER_H
#define CT_INPUT_JSON_BUILDER_H

#include "input/json/trace.h"
#include "stream/kinds.h"
#include "stream/site.h"

#define CT_BUILDER_CACHE 1024

struct ct_builder {
    struct ct_json_trace *trace;
    struct ct_json_element *element;
    struct ct_record record;
    const void *text;      /* as long as the record says */
    struct ct_site source; /* of the element, once ct_builder_take_source() has looked */
    bool names_ran_out;
    /* The rest is private. */
    struct ct_buffer packed;
    bool thrifty;
    uint32_t cache[CT_BUILDER_CACHE];
};

/* Removes an argument that has been turned into something else. */
void ct_builder_drop_arg(struct ct_builder *builder, struct ct_json_arg *arg);

/* Moves the arguments "file", "line" and "function" to `source`, and sets its category. */
void ct_builder_take_source(struct ct_builder *builder);

uint32_t ct_builder_site(struct ct_builder *builder, const struct ct_site *site);

/* Sets the record's site from `source` and this name. */
void ct_builder_name(struct ct_builder *builder, const char *name);

/* The same with the element's name, for a span or instant: it may become the record's text. */
void ct_builder_name_freely(struct ct_builder *builder);

void ct_builder_set_text(struct ct_builder *builder, const void *text, size_t length);

/* Sets the event's value, flags and length. */
void ct_builder_arg_value(const struct ct_json_value *value, struct ct_event *event);

/* Gives the record to the sorter, with the arguments that are left if `with_args` is set. */
int ct_builder_add(struct ct_builder *builder, bool with_args, struct ct_error *error);

/* Makes the record of one of the instants that stand for our own kinds of event, if it is one. */
bool ct_builder_take_own_instant(struct ct_builder *builder, uint64_t payload[CT_FIELDS_MAX]);

#endif
