/* Inserts rows, many to a statement, which takes SQLite half the time. */
#ifndef CT_SQL_WRITER_H
#define CT_SQL_WRITER_H

#include <sqlite3.h>

#include "base/error.h"
#include "sql/schema.h"
#include "table/cell.h"

struct ct_sql_rows {
    struct ct_cell *cells; /* a text is held as its place in `text` */
    size_t count, capacity, columns;
    struct ct_buffer text;
    sqlite3_stmt *insert; /* for a full batch */
};

/* Set `database`, and zero the rest. */
struct ct_sql_writer {
    sqlite3 *database;
    int failure; /* the first; from then on rows are thrown away */
    struct ct_error error;
    struct ct_sql_rows rows[CT_SQL_TABLE_COUNT];
};

/* A row with a cell for each column. Text is copied, as valid UTF-8. One with the same key goes. */
#define CT_SQL_ROW(writer, table, ...)                                                             \
    ct_sql_add(writer, table, (const struct ct_cell[]){__VA_ARGS__},                               \
               CT_COUNT(((const struct ct_cell[]){__VA_ARGS__})))

void ct_sql_add(struct ct_sql_writer *writer, enum ct_sql_table table, const struct ct_cell *cells,
                size_t count);

void ct_sql_execute(struct ct_sql_writer *writer, const char *statements);

/* Inserts the rows that are held back. */
void ct_sql_flush(struct ct_sql_writer *writer);

/* Leaves the database open. */
void ct_sql_writer_free(struct ct_sql_writer *writer);

#endif
