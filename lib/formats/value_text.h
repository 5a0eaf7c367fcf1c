/*
 * An event's value or fields as plain text, for the outputs that have no typed arguments. Each
 * function writes at `out`, adds no NUL and returns the new end. Text is copied byte for byte.
 */
#pragma once

#include "base/number.h"
#include "base/text.h"
#include "stream/kinds.h"
#include "stream/site.h"

/* Enough for an event's own text, its site's name, and every key and number. */
#define CT_FIELDS_TEXT_MAX (CT_TEXT_MAX + 2 * CT_SITE_TEXT_MAX)

/* The value of an argument or a counter. */
static inline char *ct_put_event_value(char *out, const struct ct_event *event)
{
    if (event->flags & CT_TEXT)
        return event->length ? ct_put(out, event->value.text, event->length) : out;
    if (event->flags & CT_REAL)
        return ct_put_double(out, event->value.real);
    if (event->flags & CT_UNSIGNED)
        return ct_put_u64(out, event->value.id);
    return ct_put_i64(out, event->value.integer);
}

/* What ct_event_fields() gave, in the form "spans=3 events=4". */
static inline char *ct_put_event_fields(char *out, const struct ct_field_value *fields,
                                        size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (i)
            *out++ = ' ';
        out = CT_PUT_LITERAL(ct_put(out, fields[i].name, strlen(fields[i].name)), "=");
        out = fields[i].is_true ? CT_PUT_LITERAL(out, "true")
                                : ct_put_event_value(out, &fields[i].as_arg);
    }
    return out;
}
