/* Creates a trace's tables, and inserts rows in batches, which halves SQLite's time. */
#pragma once

#include <sqlite3.h>

#include "base/error.h"
#include "table/cell.h"

enum ct_sql_table {
    CT_SQL_TRACE,
    CT_SQL_PROCESS,
    CT_SQL_THREAD,
    CT_SQL_SITE,
    CT_SQL_SPAN,
    CT_SQL_ARG,
    CT_SQL_COUNTER,
    CT_SQL_INSTANT,
    CT_SQL_FRAME,
    CT_SQL_FLOW,
    CT_SQL_FLOW_MARKER,
    CT_SQL_LOG,
    CT_SQL_DROPPED,
    CT_SQL_OVERRUN,
    CT_SQL_OFF_CPU,
    CT_SQL_SNAPSHOT,
    CT_SQL_INSTANT_ARG,
    CT_SQL_MISS,
    CT_SQL_MISS_PART,
    CT_SQL_HAZARD,
    CT_SQL_GAP,
    CT_SQL_PATH,
    CT_SQL_TABLE_COUNT
};

/* The rows of one table that wait to be inserted. */
struct ct_sql_rows {
    struct ct_cell *cells; /* a text cell holds its offset in `text`, as `whole` */
    size_t count, capacity, columns;
    struct ct_buffer text;
    sqlite3_stmt *insert; /* for a full batch */
};

/* Set `database`, and zero the rest. */
struct ct_sql_writer {
    sqlite3 *database;
    int failure; /* the first error, or 0; after it, nothing more is written */
    struct ct_error error;
    struct ct_sql_rows rows[CT_SQL_TABLE_COUNT];
};

/*
 * Adds a row, given as one cell for each column. It replaces a row with the same primary key.
 * Text is copied, and made valid UTF-8.
 */
#define CT_SQL_ROW(writer, table, ...)                                                             \
    ct_sql_add(writer, table, (const struct ct_cell[]){__VA_ARGS__},                               \
               CT_COUNT(((const struct ct_cell[]){__VA_ARGS__})))

#define CT_SQL_NUMBER(value) CT_UINT_CELL(INTEGER, (uint64_t)(value))

static inline struct ct_cell ct_sql_text_or_null(const char *text)
{
    return text && *text ? ct_text_cell(text) : CT_EMPTY_CELL;
}

void ct_sql_add(struct ct_sql_writer *writer, enum ct_sql_table table, const struct ct_cell *cells,
                size_t count);

void ct_sql_execute(struct ct_sql_writer *writer, const char *statements);
void ct_sql_create_tables(struct ct_sql_writer *writer);

/* Inserts the rows of all batches that are not full yet, creates the indexes, and commits. */
void ct_sql_commit(struct ct_sql_writer *writer);

/* Leaves the database open. */
void ct_sql_writer_free(struct ct_sql_writer *writer);
