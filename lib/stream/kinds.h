/*
 * The table of event kinds. Code that treats several kinds alike asks the table, and never compares
 * their numbers. docs/internals.md says how to add a kind.
 */
#pragma once

#include <stddef.h>

#include "stream/event.h"

#define CT_FIELDS_MAX 16 /* of one kind, and words in its payload */

enum ct_kind_trait {
    CT_TIMED = 1 << 0,       /* has its own time; if not, it takes that of the event before it */
    CT_STRUCTURAL = 1 << 1,  /* about the stream itself, and not something that happened */
    CT_FLOW_MARKER = 1 << 2, /* its value is a flow's id; see flow_matcher.h */
    CT_TRIGGER = 1 << 3,     /* makes the flight recorder write a file */
    /* Outputs show it as an instant that has the kind's name, with its fields as arguments. */
    CT_GENERIC_INSTANT = 1 << 4,
    /*
     * The drain turns it into a CT_BEGIN and a CT_ARG for each field, so outputs never see the
     * kind. The span is named after its site, and ends like one begun with CACTUS_TRACE_BEGIN.
     */
    CT_GENERIC_SPAN = 1 << 5,
    CT_EVIDENCE = 1 << 6,  /* it only serves to explain a miss, and is not the program's own */
    CT_RING_ONLY = 1 << 7, /* it describes an extended record, and no stream has it */
};

/* What an event's `value` holds. */
enum ct_value_type {
    CT_VALUE_NONE,
    CT_VALUE_INTEGER,
    CT_VALUE_REAL,
    CT_VALUE_TEXT,
    CT_VALUE_WORDS, /* the payload is an array of uint64_t */
    CT_VALUE_TRACK, /* the payload is a struct ct_track */
    CT_VALUE_TYPE_COUNT
};

enum ct_field_type {
    CT_TYPE_UNSIGNED, /* here and in the next three: a word of the payload */
    CT_TYPE_SIGNED,
    CT_TYPE_REAL,
    CT_TYPE_CHOICE,    /* an index into `choices`, shown as that text */
    CT_TYPE_TRUE,      /* has no word: it is true if it is present */
    CT_TYPE_TEXT,      /* the event's text */
    CT_TYPE_SITE_NAME, /* the name of the event's site */
};

struct ct_field {
    const char *name;
    enum ct_field_type type;
    uint8_t word;
    uint8_t only_if; /* unless 0, the field is present only if the first word has this bit */
    const char *const *choices; /* NULL ends them. The first stands for all that are unknown */
};

struct ct_kind_info {
    const char *name;              /* NULL for a number that this release does not know */
    const struct ct_field *fields; /* of a generic kind; one with no name ends them */
    uint8_t traits;
    uint8_t value_type;  /* if the event has none of `value_flags` */
    uint8_t value_flags; /* an event has at most one of these, and it decides the type */
    uint8_t other_flags;
    uint8_t words; /* in a payload of CT_VALUE_WORDS */
    uint8_t level; /* an enum ct_level, for outputs that show a generic instant as a message */
};

extern const struct ct_kind_info ct_kinds[CT_KIND_LIMIT];

/* Whether the event's kind has any of the traits. */
static inline bool ct_event_is(const struct ct_event *event, unsigned traits)
{
    return ct_kinds[event->kind].traits & traits;
}

static inline bool ct_kind_is_known(uint64_t kind)
{
    return kind < CT_KIND_LIMIT && ct_kinds[kind].name && !(ct_kinds[kind].traits & CT_RING_ONLY);
}

static inline enum ct_value_type ct_value_type(uint8_t kind, unsigned flags)
{
    flags &= ct_kinds[kind].value_flags;
    if (!flags)
        return (enum ct_value_type)ct_kinds[kind].value_type;
    return flags & CT_TEXT ? CT_VALUE_TEXT : flags & CT_REAL ? CT_VALUE_REAL : CT_VALUE_INTEGER;
}

/* Whether it is the CT_CRASH that a reader has added to a trace with no end. */
bool ct_event_marks_no_end(const struct ct_event *event);

/* Those of `flags` that an event of the kind can have together. */
uint8_t ct_valid_flags(uint8_t kind, uint64_t flags);

/* The generic instant of that name, or CT_NO_KIND. */
uint8_t ct_generic_kind_named(const char *name);

struct ct_field_value {
    const char *name;
    bool is_true; /* of CT_TYPE_TRUE, which outputs with booleans show as one */
    /* Only the value, the length and the flags, as in a CT_ARG. With `is_true`, the integer 1. */
    struct ct_event as_arg;
};

/* The fields that are present in an event of a generic kind. Returns how many. */
size_t ct_event_fields(const struct ct_event *event, struct ct_field_value values[CT_FIELDS_MAX]);
