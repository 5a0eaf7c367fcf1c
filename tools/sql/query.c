#include "sql/query.h"

#include "base/strview.h"
#include "cli/xalloc.h"

static int fail(sqlite3 *database, struct ct_error *error)
{
    const char *message = sqlite3_errmsg(database);
    bool unknown = strstr(message, "no such table") || strstr(message, "no such column");

    return CT_FAIL(error, EINVAL, "%s%s", message,
                   unknown ? "; the query .schema lists the tables and their columns" : "");
}

/*
 * A join may give two columns one name, and a JSON reader would keep only one of them. So the
 * second "id" is called "id:2".
 */
static void declare_columns(struct ct_table *table, sqlite3_stmt *statement)
{
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        const char *name = sqlite3_column_name(statement, i);
        int nth = 1;

        for (int k = 0; name && k < i; k++)
            nth += strcmp(sqlite3_column_name(statement, k), name) == 0;

        char *title = nth > 1 ? sqlite3_mprintf("%s:%d", name, nth) : sqlite3_mprintf("%s", name);

        CT_REQUIRE_MEMORY(title);
        ct_table_put(table, title, title, CT_EMPTY_CELL);
        sqlite3_free(title);
    }
    ct_table_drop_row(table);
}

static struct ct_cell cell_of(sqlite3_stmt *statement, int column)
{
    int type = sqlite3_column_type(statement, column);

    if (type == SQLITE_INTEGER)
        return CT_INT_CELL(sqlite3_column_int64(statement, column));
    if (type == SQLITE_FLOAT)
        return CT_REAL_CELL(REAL, sqlite3_column_double(statement, column));

    const char *text = (const char *)sqlite3_column_text(statement, column);

    return text ? ct_bytes_cell(text, (size_t)sqlite3_column_bytes(statement, column))
                : CT_EMPTY_CELL;
}

static int print_rows(sqlite3_stmt *statement, enum ct_style style, struct ct_error *error)
{
    sqlite3 *database = sqlite3_db_handle(statement);
    struct ct_table table = {.out = stdout, .style = style};
    int result = sqlite3_step(statement);
    int count = sqlite3_column_count(statement);

    /* Print no headings if it fails at once: they would look like an empty result. */
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        return fail(database, error);

    declare_columns(&table, statement);
    for (; result == SQLITE_ROW && !ferror(stdout); result = sqlite3_step(statement)) {
        for (int i = 0; i < count; i++)
            ct_table_put(&table, "", "", cell_of(statement, i)); /* named by the first row */
        ct_table_end_row(&table);
    }
    if (count)
        ct_table_finish(&table);
    return result == SQLITE_ROW || result == SQLITE_DONE ? 0 : fail(database, error);
}

/* Turns the sqlite3 shell's ".tables" and ".schema" into SQL. Leaves other text alone. */
static const char *expand(const char *sql)
{
    struct ct_strview word = ct_strview(sql);

    word.length -= word.length && word.text[word.length - 1] == ';';
    if (ct_strview_is(word, ".tables"))
        return "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')";
    if (ct_strview_is(word, ".schema"))
        return "SELECT t.name AS 'table', group_concat(c.name, ', ') AS columns "
               "FROM sqlite_master t, pragma_table_info(t.name) c "
               "WHERE t.type IN ('table', 'view') GROUP BY t.rowid";
    return sql;
}

int ct_query_check(sqlite3 *database, const char *sql, struct ct_error *error)
{
    sqlite3_stmt *statement = NULL;
    int result = sqlite3_prepare_v2(database, expand(sql), -1, &statement, NULL);
    int code = result == SQLITE_OK ? 0 : fail(database, error);

    sqlite3_finalize(statement);
    return code;
}

int ct_query_run(sqlite3 *database, const char *sql, enum ct_style style, struct ct_error *error)
{
    int code = 0;

    for (sql = expand(sql); *sql && code == 0;) {
        sqlite3_stmt *statement = NULL;

        if (sqlite3_prepare_v2(database, sql, -1, &statement, &sql) != SQLITE_OK)
            return fail(database, error);
        if (statement)
            code = print_rows(statement, style, error);
        sqlite3_finalize(statement);
    }
    return code;
}
