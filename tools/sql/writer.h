/* Inserts rows in batches. With many rows to a statement, SQLite takes half the time. */
#ifndef CT_SQL_WRITER_H
#define CT_SQL_WRITER_H

#include <sqlite3.h>

#include "base/error.h"
#include "sql/schema.h"
#include "table/cell.h"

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

void ct_sql_add(struct ct_sql_writer *writer, enum ct_sql_table table, const struct ct_cell *cells,
                size_t count);

void ct_sql_execute(struct ct_sql_writer *writer, const char *statements);
void ct_sql_create_tables(struct ct_sql_writer *writer);

/* Inserts the rows of all batches that are not full yet. */
void ct_sql_flush(struct ct_sql_writer *writer);

/* Leaves the database open. */
void ct_sql_writer_free(struct ct_sql_writer *writer);

#endif
