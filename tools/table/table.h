/*
 * Prints a table, given cell by cell, as aligned text, HTML, CSV, or a JSON array of objects. Set
 * the public fields and zero the rest. The first row declares the columns; every row must have them
 * all.
 */
#pragma once

#include "base/error.h"
#include "table/cell.h"

struct ct_table {
    FILE *out;
    enum ct_style style;
    uint64_t origin; /* times for people count from here */
    bool hide_empty; /* in the styles for people, leave out columns that are empty */
    int indent;      /* spaces before each line of text or JSON */
    /* The rest is private. */
    struct ct_table_column *columns;
    size_t column_count, column_capacity, next_column;
    size_t rows_held, rows_printed;
    struct ct_buffer held, titles; /* formatted cells, each with its NUL */
    bool declared, header_printed;
};

/*
 * Adds the row's next cell. Its column is called `key` in CSV and JSON, and `heading` in text and
 * HTML. A style whose name for it is NULL leaves it out.
 */
void ct_table_put(struct ct_table *table, const char *key, const char *heading,
                  struct ct_cell cell);
void ct_table_end_row(struct ct_table *table);

/* Ends a row without printing it. It declares the columns of a table that may have no rows. */
void ct_table_drop_row(struct ct_table *table);

/* Prints the remaining rows, and frees the table. It ends with a newline, but for indented JSON. */
void ct_table_finish(struct ct_table *table);

struct ct_style_options {
    bool csv, json;
};

/* The rows of an option table that fill in a struct ct_style_options. */
/* clang-format off */
#define CT_STYLE_OPTIONS(options)                                                                  \
    {"csv", .target = &(options).csv, .help = "print CSV, with times in nanoseconds"},             \
    {"json", .target = &(options).json, .help = "print JSON, with times in nanoseconds"}

/* The row for --top, whose uint64_t starts as CT_TOP_DEFAULT. */
#define CT_TOP_OPTION(top)                                                                         \
    {"top", 0, CT_OPTION_COUNT, &(top), "N",                                                       \
     .help = "at most N rows of each table; 0 is all. The default is 50, and all for CSV and "     \
             "JSON"}
/* clang-format on */
#define CT_TOP_DEFAULT UINT64_MAX

/* How many of `count` rows to print, given the value of --top. */
size_t ct_table_top(const struct ct_table *table, uint64_t top, size_t count);

/* In text, prints a line that says how many rows --top left out, if any. */
void ct_table_print_omitted(const struct ct_table *table, size_t omitted);

/* Fails with a usage error if both --csv and --json were given. */
int ct_style_choose(const struct ct_style_options *options, enum ct_style *style,
                    struct ct_error *error);
