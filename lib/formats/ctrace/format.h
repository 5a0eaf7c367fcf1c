/* The numbers of docs/ctrace-format.md. None of them may ever change. */
#ifndef CT_FORMATS_CTRACE_FORMAT_H
#define CT_FORMATS_CTRACE_FORMAT_H

#include "base/compiler.h"
#include "stream/event.h"

#define CT_CTRACE_VERSION 1
#define CT_BLOCK_OF_EVENTS 1
#define CT_BLOCK_HEADER_SIZE 24
#define CT_PAYLOAD_MAX CT_MIB    /* both as stored, and for all columns unpacked */
#define CT_DEFINITIONS_MAX 16384 /* records in a block */

enum ct_column {
    CT_COLUMN_DEFINITIONS,
    CT_COLUMN_STEPS,
    CT_COLUMN_TIMES,
    CT_COLUMN_NUMBERS,
    CT_COLUMN_REALS,
    CT_COLUMN_TEXT,
    CT_COLUMN_COUNT
};

enum ct_definition {
    CT_DEFINE_PROCESS = 1,
    CT_DEFINE_TRACK,
    CT_DEFINE_SITE,
    CT_DEFINE_SHAPE,
    CT_DEFINE_STATE,
    CT_DEFINE_OPEN_SPAN,
    CT_DEFINE_WINDOW,
};

enum ct_step {
    CT_STEP_TRACK,
    CT_STEP_THREAD,
    CT_STEP_BACK,
    CT_STEP_END,
    CT_STEP_FIRST_SHAPE,
};

/* How an event's value is stored. */
enum ct_form {
    CT_FORM_NONE,
    CT_FORM_INTEGER,
    CT_FORM_REAL,
    CT_FORM_TEXT,
    CT_FORM_WORDS,
    CT_FORM_TRACK,
    CT_FORM_COUNT
};

_Static_assert(CT_TRACK == 0 && CT_BEGIN == 2 && CT_COUNTER == 5 && CT_FLOW_BEGIN == 8 &&
                   CT_LOG == 11 && CT_PROGRESS == 15 && CT_CUT == 8 && CT_ID == 32,
               "kinds and flags are stored as the model numbers them");

/* Those of the flags that an event of that kind can have together. */
static inline uint8_t ct_flags_for(unsigned kind, uint64_t flags)
{
    static const uint8_t values[CT_KIND_LIMIT] = {
        [CT_BEGIN] = CT_TEXT | CT_BUDGET | CT_ID,
        [CT_ARG] = CT_REAL | CT_UNSIGNED | CT_TEXT,
        [CT_COUNTER] = CT_REAL | CT_UNSIGNED,
        [CT_INSTANT] = CT_TEXT,
    };
    uint64_t value = flags & values[kind];
    uint64_t cut = kind == CT_BEGIN || kind == CT_END ? flags & CT_CUT : 0;

    return (uint8_t)(kind == CT_LOG ? CT_MIN(flags, CT_ERROR) : (value & -value) | cut);
}

static inline enum ct_form ct_form_for(unsigned kind, unsigned flags)
{
    if (kind == CT_LOG || kind == CT_SNAPSHOT || (flags & CT_TEXT))
        return CT_FORM_TEXT;
    if (flags & CT_REAL)
        return CT_FORM_REAL;
    if (kind == CT_DROPPED || kind == CT_OVERRUN)
        return CT_FORM_WORDS;
    if (kind == CT_ARG || kind == CT_COUNTER || (kind >= CT_FLOW_BEGIN && kind <= CT_FLOW_END) ||
        (flags & (CT_BUDGET | CT_ID)))
        return CT_FORM_INTEGER;
    return kind == CT_TRACK ? CT_FORM_TRACK : CT_FORM_NONE;
}

#endif
