/* `cactus-trace sql`: loads a trace into SQLite, or opens a database, and runs queries on it. */
#include <sys/stat.h>

#include "analysis/explain.h"
#include "cli/status.h"
#include "cli/subcommand.h"
#include "input/input.h"
#include "sql/database.h"
#include "sql/prompt.h"
#include "sql/query.h"
#include "sql/sink.h"

static struct ct_interval interval;
static struct ct_style_options styles;

/* Looks only into a regular file: from a pipe, the bytes that it read would be lost. */
static bool is_a_database(const char *path)
{
    static const char magic[] = "SQLite format 3";
    char start[sizeof magic] = "";
    struct stat status;

    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;

    FILE *file = fopen(path, "re");
    bool whole = file && fread(start, sizeof start, 1, file) == 1;

    if (file)
        fclose(file);
    return whole && memcmp(start, magic, sizeof magic) == 0;
}

static int open_database(sqlite3 **database, const char *path, struct ct_error *error)
{
    if (interval.from.given || interval.to.given)
        return CT_FAIL_USAGE(error, "%s is a database: select by ts instead of --from and --to",
                             path);
    if (ct_sqlite_open(database, path, SQLITE_OPEN_READONLY) != SQLITE_OK)
        return CT_FAIL(error, EIO, "cannot open %s: %s", path, sqlite3_errmsg(*database));
    return 0;
}

static int load_trace(sqlite3 **database, const char *path, const char *query,
                      struct ct_error *error)
{
    if (ct_sqlite_open(database, NULL, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE) != SQLITE_OK)
        return CT_FAIL(error, EIO, "cannot make a database: %s", sqlite3_errmsg(*database));

    struct ct_sink *sink = ct_sqlite_sink_into(*database);
    int code = sink ? 0 : CT_FAIL_MEMORY(error);

    /* Report a mistake in the query before loading, which takes a while for a long trace. */
    if (code == 0 && query)
        code = ct_query_check(*database, query, error);
    if (code == 0)
        code = ct_input_pump_file(path, &interval, sink, error);
    ct_sink_close(sink);
    /* The sink turned the journal off, but a user's statement that fails must be rolled back. */
    if (code == 0)
        sqlite3_exec(*database, "PRAGMA journal_mode = MEMORY", NULL, NULL, NULL);
    return code;
}

static void warn_of_drops(sqlite3 *database)
{
    sqlite3_stmt *sums = NULL;

    sqlite3_prepare_v2(database, "SELECT sum(spans), sum(events) FROM dropped", -1, &sums, NULL);
    if (sums && sqlite3_step(sums) == SQLITE_ROW && sqlite3_column_type(sums, 0) != SQLITE_NULL) {
        struct ct_loss loss = {(uint64_t)sqlite3_column_int64(sums, 0),
                               (uint64_t)sqlite3_column_int64(sums, 1)};

        ct_cli_warn("%s; the table 'dropped' says where", ct_explain_loss(loss).text);
    }
    sqlite3_finalize(sums);
}

/* A database from an earlier release has no such table. */
static void warn_of_gaps(sqlite3 *database)
{
    sqlite3_stmt *gaps = NULL;

    sqlite3_prepare_v2(database, "SELECT 1 FROM gap WHERE cause != 'tracing_off'", -1, &gaps, NULL);
    if (gaps && sqlite3_step(gaps) == SQLITE_ROW)
        ct_cli_warn("the trace is incomplete; the table 'gap' says where");
    sqlite3_finalize(gaps);
}

static int run(const struct ct_arguments *operands, struct ct_error *error)
{
    const char *path = operands->items[0], *query = operands->items[1];
    sqlite3 *database = NULL;
    enum ct_style style;

    if (!query && strcmp(path, "-") == 0)
        return ct_cli_usage("the trace comes from standard input, so the query must be an operand");

    int code = ct_style_choose(&styles, &style, error);

    if (code == 0)
        code = is_a_database(path) ? open_database(&database, path, error)
                                   : load_trace(&database, path, query, error);
    if (code == 0) {
        warn_of_gaps(database);
        warn_of_drops(database);
    }
    if (code == 0)
        code =
            query ? ct_query_run(database, query, style, error) : ct_query_prompt(database, style);
    ct_cli_flush_stdout(); /* so that an error follows the rows */
    sqlite3_close(database);
    return code;
}

CT_SUBCOMMAND(
        .name = "sql", .summary = "ask a trace questions in SQL",
        .usage = "[OPTION]... FILE [QUERY]",
        .description =
            "Loads a trace into SQLite and runs QUERY. Without one it takes statements at a "
            "prompt, or from standard input. FILE is .ctrace, Chrome JSON, or a database that "
            "convert wrote, which needs no loading and is never changed.\n\n"
            "The main table is span(id, parent_id, name, ts, dur, pid, tid, ...); the query "
            ".schema lists them all. Times are nanoseconds. Beside SQLite's own functions there "
            "are percentile(X, P) for P from 0 to 100, median(X) and stddev(X).",
        .examples = "cactus-trace sql run.ctrace \"select name, percentile(dur, 99) from span "
                    "group by 1\"\n"
                    "cactus-trace sql run.ctrace .schema",
        .options = CT_OPTIONS(CT_STYLE_OPTIONS(styles), CT_SYMBOLS_OPTION,
                              CT_INTERVAL_OPTIONS(interval)),
        .min_operands = 1, .max_operands = 2, .run = run);
