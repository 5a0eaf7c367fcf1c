/* One value of a table, and its text in each output style. Any bytes in a string are escaped. */
#pragma once

#include <stdio.h>

#include "base/buffer.h"
#include "table/human_text.h"

/* People get units and rounding. Programs get whole nanoseconds, and times on the trace's clock. */
enum ct_style {
    CT_STYLE_TEXT,
    CT_STYLE_HTML,
    CT_STYLE_CSV,
    CT_STYLE_JSON,
};

static inline bool ct_for_people(enum ct_style style)
{
    return style == CT_STYLE_TEXT || style == CT_STYLE_HTML;
}

enum ct_cell_kind {
    CT_CELL_NONE,
    CT_CELL_TEXT,
    CT_CELL_FLAG,
    CT_CELL_INTEGER,
    CT_CELL_UNSIGNED,
    CT_CELL_REAL,
    CT_CELL_ROUNDED, /* a real that is shown to people with six digits, or all before its point */
    CT_CELL_CHANGE,  /* in percent */
    CT_CELL_COUNT,
    CT_CELL_COUNT_OR_BLANK, /* a count that is left blank for people if it is 0 */
    CT_CELL_DURATION,
    CT_CELL_TIME,
};

struct ct_cell {
    enum ct_cell_kind kind;
    union {
        const char *text;
        int64_t integer;
        uint64_t whole;
        double real;
    };
    size_t length;
};

#define CT_EMPTY_CELL ((struct ct_cell){.kind = CT_CELL_NONE})
#define CT_UINT_CELL(of, value) ((struct ct_cell){.kind = CT_CELL_##of, .whole = (value)})
#define CT_REAL_CELL(of, value) ((struct ct_cell){.kind = CT_CELL_##of, .real = (value)})
#define CT_INT_CELL(value) ((struct ct_cell){.kind = CT_CELL_INTEGER, .integer = (value)})

static inline struct ct_cell ct_bytes_cell(const char *text, size_t length)
{
    return (struct ct_cell){.kind = CT_CELL_TEXT, .text = text, .length = length};
}

static inline struct ct_cell ct_text_cell(const char *text)
{
    return ct_bytes_cell(text, strlen(text));
}

static inline struct ct_cell ct_cell_if(bool known, struct ct_cell cell)
{
    return known ? cell : CT_EMPTY_CELL;
}

/*
 * Appends the cell's text and a NUL, which `out->length` includes. The text itself has no NUL.
 * People see a CT_CELL_TIME counted from `origin`.
 */
void ct_cell_format(struct ct_buffer *out, struct ct_cell cell, enum ct_style style,
                    uint64_t origin);

/* Prints `before` as it is, then `text` escaped. JSON is quoted, and safe in a script element. */
void ct_print_escaped(FILE *out, const char *before, enum ct_style style, const char *text);

/* Prints a sentence, escaped for a terminal, as a line of its own. */
void ct_print_line(FILE *out, const char *indent, const struct ct_sentence *sentence);
