#include "sql/writer.h"

#define BATCH_ROWS 64
#define THREAD "pid INTEGER, tid INTEGER"
#define LOCATION THREAD ", span_id INTEGER"

/* Users' queries rely on these tables: add to them, but never rename. */
static const struct {
    const char *name, *columns;
} schema[CT_SQL_TABLE_COUNT] = {
    [CT_SQL_TRACE] = {"trace", "start_ts INTEGER, end_ts INTEGER"},
    [CT_SQL_PROCESS] = {"process",
                        "pid INTEGER PRIMARY KEY, name TEXT, host TEXT, wall_offset INTEGER"},
    [CT_SQL_THREAD] = {"thread", THREAD ", name TEXT, kind TEXT, PRIMARY KEY (pid, tid)"},
    [CT_SQL_SITE] = {"site", "id INTEGER PRIMARY KEY, name TEXT, category TEXT, file TEXT, "
                             "line INTEGER, function TEXT"},
    [CT_SQL_SPAN] = {"span", "id INTEGER PRIMARY KEY, parent_id INTEGER, name TEXT, ts INTEGER, "
                             "dur INTEGER, " THREAD ", self_dur INTEGER, depth INTEGER, "
                             "cut INTEGER, budget INTEGER, async_id INTEGER, site_id INTEGER"},
    [CT_SQL_ARG] = {"arg", "span_id INTEGER, name TEXT, value"},
    [CT_SQL_COUNTER] = {"counter", "name TEXT, ts INTEGER, value, " LOCATION},
    [CT_SQL_INSTANT] = {"instant", "name TEXT, ts INTEGER, site_id INTEGER, " LOCATION},
    [CT_SQL_FRAME] = {"frame", "name TEXT, ts INTEGER, " LOCATION},
    [CT_SQL_FLOW] = {"flow", "id INTEGER PRIMARY KEY, name TEXT, ts INTEGER, dur INTEGER, "
                             "task_id INTEGER"},
    [CT_SQL_FLOW_MARKER] = {"flow_marker", "flow_id INTEGER, role TEXT, name TEXT, ts INTEGER, "
                                           "task_id INTEGER, " LOCATION},
    [CT_SQL_LOG] = {"log", "ts INTEGER, level TEXT, message TEXT, site_id INTEGER, " LOCATION},
    [CT_SQL_DROPPED] = {"dropped", "ts INTEGER, spans INTEGER, events INTEGER, " LOCATION},
    [CT_SQL_OVERRUN] = {"overrun", "name TEXT, ts INTEGER, budget INTEGER, elapsed INTEGER, "
                                   "still_open INTEGER, preempted INTEGER, blocked INTEGER, "
                                   "page_faults INTEGER, " LOCATION},
    [CT_SQL_OFF_CPU] = {"off_cpu", "state TEXT, ts INTEGER, dur INTEGER, " THREAD},
    [CT_SQL_SNAPSHOT] = {"snapshot", "ts INTEGER, reason TEXT, " LOCATION},
    [CT_SQL_INSTANT_ARG] = {"instant_arg", "instant_id INTEGER, name TEXT, value"},
    [CT_SQL_MISS] =
        {"miss",
         "id INTEGER PRIMARY KEY, name TEXT, ts INTEGER, late INTEGER, cause TEXT, culprit TEXT, "
         "guess INTEGER, inversion INTEGER, stack TEXT, explanation TEXT, " THREAD},
    [CT_SQL_MISS_PART] = {"miss_part", "miss_id INTEGER, cause TEXT, culprit TEXT, dur INTEGER"},
    [CT_SQL_HAZARD] =
        {"hazard", "cause TEXT, call TEXT, function TEXT, file TEXT, line INTEGER, count INTEGER, "
                   "name TEXT, ts INTEGER, dur INTEGER, stack TEXT, " THREAD},
    [CT_SQL_GAP] = {"gap", "ts INTEGER, dur INTEGER, cause TEXT, events INTEGER, pid INTEGER"},
    [CT_SQL_PATH] =
        {"path", "flow_id INTEGER, name TEXT, source TEXT, target TEXT, ts INTEGER, dur INTEGER, "
                 "hop INTEGER, " THREAD},
};

/* It is faster to create these after the rows are in. */
static const char schema_indexes[] =
    "CREATE INDEX span_by_parent ON span (parent_id) WHERE parent_id IS NOT NULL;"
    "CREATE INDEX arg_by_span ON arg (span_id);"
    "CREATE INDEX flow_marker_by_flow ON flow_marker (flow_id);"
    "CREATE INDEX off_cpu_by_thread ON off_cpu (pid, tid, ts);";

/* Records the first failure. */
static void check(struct ct_sql_writer *writer, int result)
{
    if (result == SQLITE_OK || result == SQLITE_DONE || writer->failure)
        return;

    int cause = result == SQLITE_IOERR ? sqlite3_system_errno(writer->database) : 0;

    ct_error_set(&writer->error, cause, "cannot write the database: %s",
                 result == SQLITE_NOMEM ? "out of memory" : sqlite3_errmsg(writer->database));
    writer->failure = -EIO;
}

void ct_sql_execute(struct ct_sql_writer *writer, const char *statements)
{
    if (!writer->failure)
        check(writer, statements ? sqlite3_exec(writer->database, statements, NULL, NULL, NULL)
                                 : SQLITE_NOMEM);
}

void ct_sql_create_tables(struct ct_sql_writer *writer)
{
    for (size_t i = 0; i < CT_SQL_TABLE_COUNT; i++) {
        char *sql = sqlite3_mprintf("CREATE TABLE %s (%s)", schema[i].name, schema[i].columns);

        ct_sql_execute(writer, sql);
        sqlite3_free(sql);
    }
}

/* An INSERT with a parameter for each cell that waits for this table. NULL on failure. */
static sqlite3_stmt *prepare(struct ct_sql_writer *writer, enum ct_sql_table table)
{
    const struct ct_sql_rows *rows = &writer->rows[table];
    sqlite3_str *sql = sqlite3_str_new(writer->database);
    sqlite3_stmt *statement = NULL;

    sqlite3_str_appendf(sql, "INSERT OR REPLACE INTO %s VALUES ", schema[table].name);
    for (size_t i = 0; i < rows->count; i++)
        sqlite3_str_appendall(sql, i == 0 ? "(?" : i % rows->columns ? ",?" : "),(?");
    sqlite3_str_appendall(sql, ")");

    char *text = sqlite3_str_finish(sql);

    check(writer,
          text ? sqlite3_prepare_v2(writer->database, text, -1, &statement, NULL) : SQLITE_NOMEM);
    sqlite3_free(text);
    return statement;
}

static void bind(sqlite3_stmt *statement, int index, const struct ct_cell *cell, const char *text)
{
    if (cell->kind == CT_CELL_NONE)
        sqlite3_bind_null(statement, index);
    else if (cell->kind == CT_CELL_TEXT)
        sqlite3_bind_text(statement, index, text + cell->whole, (int)cell->length, SQLITE_STATIC);
    else if (cell->kind == CT_CELL_REAL)
        sqlite3_bind_double(statement, index, cell->real);
    else
        sqlite3_bind_int64(statement, index, cell->integer);
}

static void insert(struct ct_sql_writer *writer, struct ct_sql_rows *rows, sqlite3_stmt *statement)
{
    if (statement) {
        for (size_t i = 0; i < rows->count; i++)
            bind(statement, (int)i + 1, &rows->cells[i], rows->text.data);
        check(writer, sqlite3_step(statement));
        sqlite3_reset(statement);
    }
    rows->count = rows->text.length = 0;
}

static bool copy_text(struct ct_sql_rows *rows, struct ct_cell *cell)
{
    char *room = ct_buffer_room(&rows->text, CT_UTF8_GROWTH * cell->length);

    if (!room)
        return false;

    char *end = ct_put_utf8(room, cell->text, cell->length);

    cell->whole = rows->text.length;
    cell->length = (size_t)(end - room);
    ct_buffer_end_at(&rows->text, end);
    return true;
}

void ct_sql_add(struct ct_sql_writer *writer, enum ct_sql_table table, const struct ct_cell *cells,
                size_t count)
{
    struct ct_sql_rows *rows = &writer->rows[table];

    if (!CT_RESERVE(rows->cells, rows->capacity, BATCH_ROWS * count))
        check(writer, SQLITE_NOMEM);
    rows->columns = count;
    for (size_t i = 0; i < count && !writer->failure; i++) {
        struct ct_cell *cell = &rows->cells[rows->count++];

        *cell = cells[i];
        if (cell->kind == CT_CELL_TEXT && !copy_text(rows, cell))
            check(writer, SQLITE_NOMEM);
    }
    if (writer->failure || rows->count < BATCH_ROWS * count)
        return;
    if (!rows->insert)
        rows->insert = prepare(writer, table);
    insert(writer, rows, rows->insert);
}

void ct_sql_commit(struct ct_sql_writer *writer)
{
    for (enum ct_sql_table table = 0; table < CT_SQL_TABLE_COUNT && !writer->failure; table++) {
        struct ct_sql_rows *rows = &writer->rows[table];
        sqlite3_stmt *statement = rows->count ? prepare(writer, table) : NULL;

        insert(writer, rows, statement);
        sqlite3_finalize(statement);
    }
    ct_sql_execute(writer, schema_indexes);
    ct_sql_execute(writer, "COMMIT");
}

void ct_sql_writer_free(struct ct_sql_writer *writer)
{
    for (size_t i = 0; i < CT_SQL_TABLE_COUNT; i++) {
        sqlite3_finalize(writer->rows[i].insert);
        ct_free(writer->rows[i].cells);
        ct_buffer_free(&writer->rows[i].text);
    }
}
