/* A JSON value as its text in the file, and exact conversions of that text to numbers. */
#pragma once

#include <string.h>

#include "stream/event.h"

enum ct_json_type {
    CT_JSON_ABSENT,
    CT_JSON_NULL,
    CT_JSON_BOOLEAN,
    CT_JSON_NUMBER,
    CT_JSON_STRING,
    CT_JSON_OBJECT, /* containers come last */
    CT_JSON_ARRAY,
};

struct ct_json_value {
    const char *text; /* once it is in an element: with a NUL after it, and "" if absent */
    size_t length;
    enum ct_json_type type;
};

#define CT_JSON_IS(value, literal)                                                                 \
    ((value)->length == sizeof(literal) - 1 && !memcmp((value)->text, literal, sizeof(literal) - 1))

/* Times stay below this in both directions, so that sums and differences cannot overflow. */
#define CT_JSON_TIME_MAX (INT64_C(1) << 62)

/* The next three take a number, or a string that holds one, and are false for anything else. */
bool ct_json_micros(const struct ct_json_value *value, int64_t *ns);
bool ct_json_integer(const struct ct_json_value *value, int64_t *integer);
/* This one sets the event's value and flags. Integers of 64 bits stay exact. */
bool ct_json_number(const struct ct_json_value *value, struct ct_event *event);

/* Sets the value, flags and length of a CT_ARG: a number if the value is one, or else its text. */
void ct_json_to_arg(const struct ct_json_value *value, struct ct_event *event);

/* "0x" and up to 16 digits. */
bool ct_json_hex(const struct ct_json_value *value, uint64_t *number);

/* The number that an id spells, or else a hash of its text. */
uint64_t ct_json_id(const struct ct_json_value *value);
