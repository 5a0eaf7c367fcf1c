/*
 * Prints a table, cell by cell: aligned text, HTML, CSV, or a JSON array of objects. Fill in the
 * public fields and zero the rest. The first row declares the columns, and every row has them all.
 */
#ifndef CT_TABLE_TABLE_H
#define CT_TABLE_TABLE_H

#include "base/error.h"
#include "table/cell.h"

struct ct_table {
    FILE *out;
    enum ct_style style;
    uint64_t origin;    /* of times, for people */
    bool hide_empty;    /* leave out, for people, each column that has nothing in it */
    const char *indent; /* before each line of text or JSON; may be NULL */
    /* The rest is private. */
    struct ct_table_column *columns;
    size_t column_count, column_capacity, column;
    size_t rows_held, rows_printed;
    struct ct_buffer held, titles;
    bool declared, header_printed, failed;
};

/* Programs know the column by `key`, and people by `heading`. It is left out where that is NULL. */
void ct_table_put(struct ct_table *table, const char *key, const char *heading,
                  struct ct_cell cell);
void ct_table_end_row(struct ct_table *table);

/* Ends a row that only served to declare the columns. */
void ct_table_drop_row(struct ct_table *table);

/* Prints what is left, and frees the grid. JSON ends at its bracket, all else with a newline. */
int ct_table_finish(struct ct_table *table, struct ct_error *error);

/* Frees it without printing more. Harmless after a finish. */
void ct_table_free(struct ct_table *table);

struct ct_style_options {
    bool csv, json;
};

/* The rows of an option table that fill in a struct ct_style_options. */
/* clang-format off */
#define CT_STYLE_OPTIONS(options)                                                                  \
    {.name = "csv", .target = &(options).csv, .help = "print CSV, with times in nanoseconds"},     \
    {.name = "json", .target = &(options).json, .help = "print JSON, with times in nanoseconds"}

/* The row for --top, whose uint64_t starts as CT_TOP_DEFAULT. */
#define CT_TOP_OPTION(top)                                                                         \
    {.name = "top", .kind = CT_OPTION_COUNT, .target = &(top), .value = "N",                       \
     .help = "at most N rows of each table; 0 is all. The default is 50, and all for CSV and JSON"}
/* clang-format on */
#define CT_TOP_DEFAULT UINT64_MAX

/* How many of `count` rows to print; and after them, the line that tells people of the rest. */
size_t ct_table_top(const struct ct_table *table, uint64_t top, size_t count);
void ct_table_print_omitted(const struct ct_table *table, size_t rest);

/* Both at once are a usage error. */
int ct_style_choose(const struct ct_style_options *options, enum ct_style *style,
                    struct ct_error *error);

#endif
