#include "sql/prompt.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/strview.h"
#include "cli/status.h"
#include "cli/xalloc.h"
#include "sql/query.h"

#define HELP                                                                                       \
    "End each statement with a semicolon. Times are in nanoseconds.\n"                             \
    "  .tables  the tables\n"                                                                      \
    "  .schema  their columns\n"                                                                   \
    "  .quit    leave, as does Ctrl-D\n"

struct prompt {
    sqlite3 *database;
    enum ct_style style;
    bool interactive, failed, done;
    struct ct_buffer pending; /* the statement so far, with a NUL after it */
};

static volatile sig_atomic_t interrupted;

static void on_interrupt(int number)
{
    (void)number;
    interrupted = 1;
}

static int is_interrupted(void *context)
{
    (void)context;
    return interrupted;
}

static void run(struct prompt *prompt, const char *sql)
{
    struct ct_error error;
    int code = ct_query_run(prompt->database, sql, prompt->style, &error);

    ct_cli_flush_stdout();
    if (code) {
        ct_cli_fail("%s", error.text);
        prompt->failed = true;
    }
    prompt->pending.length = 0;
}

static void run_dot_command(struct prompt *prompt, const char *line)
{
    struct ct_strview rest = ct_strview(line);
    struct ct_strview word = ct_strview_split(&rest, ';');

    if (ct_strview_is(word, ".quit") || ct_strview_is(word, ".exit") || ct_strview_is(word, ".q")) {
        prompt->done = true;
    } else if (ct_strview_is(word, ".help")) {
        fputs(HELP, stdout);
    } else if (ct_strview_is(word, ".tables") || ct_strview_is(word, ".schema")) {
        run(prompt, line);
    } else {
        ct_cli_fail("unknown command '%.*s'; .help lists them", CT_STRVIEW_FORMAT(word));
        prompt->failed = true;
    }
}

static void handle_line(struct prompt *prompt, const char *line)
{
    struct ct_strview word = ct_strview(line);

    if (prompt->pending.length == 0 && (word.length == 0 || strncmp(word.text, "--", 2) == 0))
        return;
    if (prompt->pending.length == 0 && *word.text == '.') {
        run_dot_command(prompt, line);
    } else {
        CT_REQUIRE_MEMORY(ct_buffer_add(&prompt->pending, line, strlen(line)));
        prompt->pending.data[prompt->pending.length] = '\0';
        if (sqlite3_complete(prompt->pending.data))
            run(prompt, prompt->pending.data);
    }
}

int ct_query_prompt(sqlite3 *database, enum ct_style style)
{
    struct prompt prompt = {.database = database, .style = style, .interactive = isatty(0)};
    char *line = NULL;
    size_t capacity = 0;

    if (prompt.interactive) {
        /* Ctrl-C cancels only the statement, because the trace may have been slow to load. */
        sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt}, NULL);
        sqlite3_progress_handler(database, 10000, is_interrupted, NULL);
        fputs(HELP, stderr);
    }
    while (!prompt.done && !ferror(stdout)) {
        interrupted = 0;
        if (prompt.interactive)
            fputs(prompt.pending.length ? "...> " : "sql> ", stderr);
        if (getline(&line, &capacity, stdin) >= 0) {
            handle_line(&prompt, line);
        } else {
            fputs(prompt.interactive ? "\n" : "", stderr);
            prompt.done = !interrupted;
            if (interrupted)
                prompt.pending.length = 0;
            clearerr(stdin);
        }
        if (interrupted)
            clearerr(stdout);
    }
    if (prompt.pending.length) /* the last statement needs no semicolon */
        run(&prompt, prompt.pending.data);
    free(line);
    ct_buffer_free(&prompt.pending);
    return prompt.failed && !prompt.interactive ? CT_EXIT_FAILED : CT_EXIT_OK;
}
