#include "live/process_filter.h"

#include <fnmatch.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "base/filesystem.h"
#include "base/parse.h"
#include "cli/status.h"
#include "cli/xalloc.h"

enum pattern_kind {
    NAME,
    PID,
    NAME_OR_PID
};

static int add_pattern(struct ct_process_filter *filter, struct ct_strview word,
                       enum pattern_kind kind, struct ct_error *error)
{
    struct ct_process_pattern pattern = {0};
    uint64_t number = 0;
    bool is_pid = kind != NAME && (ct_parse_count(word, &number) || kind == PID);

    if (!word.length)
        return CT_FAIL_USAGE(error, "a process's name or id is empty");
    if (is_pid && (number == 0 || number > INT32_MAX))
        return CT_FAIL_USAGE(error, "'%.*s' is no process id", CT_STRVIEW_FORMAT(word));
    CT_XRESERVE(filter->patterns, filter->capacity, filter->count + 1);
    pattern.name = is_pid ? NULL : ct_allocated(ct_copy(word.text, word.length));
    pattern.pid = (pid_t)number;
    filter->patterns[filter->count++] = pattern;
    return 0;
}

/* Each argument may be a list with commas. */
static int add_patterns(struct ct_process_filter *filter, const struct ct_arguments *lists,
                        enum pattern_kind kind, struct ct_error *error)
{
    int code = 0;

    for (size_t i = 0; i < lists->count && code == 0; i++) {
        struct ct_strview rest = ct_strview(lists->items[i]);

        do
            code = add_pattern(filter, ct_strview_split(&rest, ','), kind, error);
        while (rest.length && code == 0);
    }
    return code;
}

int ct_process_filter_read(struct ct_process_filter *filter,
                           const struct ct_process_filter_options *options,
                           const struct ct_arguments *operands, struct ct_error *error)
{
    *filter = (struct ct_process_filter){0};

    int code = add_patterns(filter, &options->names, NAME, error);

    if (code == 0)
        code = add_patterns(filter, &options->pids, PID, error);
    if (code == 0)
        code = add_patterns(filter, operands, NAME_OR_PID, error);
    if (code == 0 && options->all && filter->count)
        code = CT_FAIL_USAGE(error, "give --all or name processes, not both");
    return code;
}

void ct_process_filter_free(struct ct_process_filter *filter)
{
    for (size_t i = 0; i < filter->count; i++)
        ct_free(filter->patterns[i].name);
    ct_free(filter->patterns);
}

bool ct_process_filter_matches(struct ct_process_filter *filter,
                               const struct ct_connection *connection)
{
    const char *name = connection->reply.process.name;
    bool matches = filter->count == 0;

    for (size_t i = 0; i < filter->count; i++) {
        struct ct_process_pattern *pattern = &filter->patterns[i];

        if (pattern->name ? !strcmp(pattern->name, name) || !fnmatch(pattern->name, name, 0)
                          : pattern->pid == connection->pid)
            matches = pattern->matched = true;
    }
    return matches;
}

bool ct_process_filter_report_unmatched(const struct ct_process_filter *filter, bool as_warning)
{
    const char *prefix = as_warning ? "warning: " : "";
    bool any = false;

    for (size_t i = 0; i < filter->count; i++) {
        const struct ct_process_pattern *pattern = &filter->patterns[i];

        if (!pattern->matched && pattern->name)
            ct_cli_note("%sfound no traced process called '%s'", prefix, pattern->name);
        else if (!pattern->matched)
            ct_cli_note("%sfound no traced process with the id %d", prefix, pattern->pid);
        any |= !pattern->matched;
    }
    return any;
}

/* kill() still succeeds on a zombie, so the state in /proc has to be read as well. */
static bool is_dead(pid_t pid)
{
    char path[32], status[128];

    if (kill(pid, 0) != 0)
        return errno == ESRCH;
    snprintf(path, sizeof path, "/proc/%d/stat", pid);

    const char *name_end = strrchr(ct_read_text(path, status, sizeof status), ')');

    return name_end && strncmp(name_end, ") Z", 3) == 0;
}

int ct_process_filter_check_alive(const struct ct_process_filter *filter, struct ct_error *error)
{
    for (size_t i = 0; i < filter->count; i++)
        if (!filter->patterns[i].name && kill(filter->patterns[i].pid, 0) != 0 && errno == ESRCH)
            return CT_FAIL(error, ESRCH, "there is no process %d", filter->patterns[i].pid);
    return 0;
}

bool ct_process_filter_has_ended(const struct ct_process_filter *filter)
{
    for (size_t i = 0; i < filter->count; i++)
        if (filter->patterns[i].name || !is_dead(filter->patterns[i].pid))
            return false;
    return filter->count > 0;
}

bool ct_process_filter_has_pid(const struct ct_process_filter *filter)
{
    for (size_t i = 0; i < filter->count; i++)
        if (!filter->patterns[i].name)
            return true;
    return false;
}
