/* The tables of a trace in SQLite. Users' queries rely on them: add to them, but never rename. */
#ifndef CT_SQL_SCHEMA_H
#define CT_SQL_SCHEMA_H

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
    CT_SQL_TABLE_COUNT
};

struct ct_sql_table_schema {
    const char *name, *columns;
};

extern const struct ct_sql_table_schema ct_schema[CT_SQL_TABLE_COUNT];

/* Creates the indexes. It is faster to run this after the rows are in. */
extern const char ct_schema_indexes[];

#endif
